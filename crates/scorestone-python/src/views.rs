//! Results that print as the command's tables, and turn into its JSON.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use scorestone::compare;
use scorestone_render::{DEFAULT_CHECKS, Medium, Screen};

use crate::json::to_python;

type Json<'py> = PyResult<Bound<'py, PyAny>>;

/// A view as `repr` gives it: at the width of the terminal, if there is one.
pub(crate) fn repr(py: Python<'_>, view: impl FnOnce(Medium) -> String) -> PyResult<String> {
    const WITHOUT_TERMINAL: (usize, usize) = (120, 24);
    let size = py.import("shutil")?.call_method1("get_terminal_size", (WITHOUT_TERMINAL,))?;
    Ok(view(Medium::Terminal(Screen::plain(size.get_item(0)?.extract()?))).trim_end().into())
}

fn details(details: &compare::Details, medium: Medium, top: Option<usize>) -> String {
    scorestone_render::details(details, medium, top, &[], DEFAULT_CHECKS)
}

fn power(power: &compare::Power, medium: Medium, _top: Option<usize>) -> String {
    scorestone_render::power(power, medium)
}

macro_rules! view {
    ($(#[doc = $doc:literal])* $name:ident($inner:ty), $text:path { $($methods:tt)* }) => {
        $(#[doc = $doc])*
        #[pyclass(module = "scorestone", frozen)]
        pub(crate) struct $name(pub(crate) $inner);

        #[pymethods]
        impl $name {
            /// The command line's JSON, as dicts and lists.
            fn to_dict<'py>(&self, py: Python<'py>) -> Json<'py> {
                to_python(py, &self.0)
            }

            fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
                repr(py, |medium| $text(&self.0, medium, None))
            }

            $($methods)*
        }
    };
}

view! {
    /// A leaderboard. It prints as a table, and shows as HTML in a notebook.
    Summary(scorestone::summary::Summary), scorestone_render::summary {
        /// The id of the Scorebook or Scorecard.
        #[getter]
        fn id(&self) -> String {
            self.0.id.to_string()
        }

        /// The experiment, if it was asked for by name.
        #[getter]
        fn name(&self) -> Option<&str> {
            self.0.name.as_ref().map(|name| name.as_str())
        }

        /// One dict for each candidate, by rank.
        #[getter]
        fn candidates<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.candidates)
        }

        /// How many of the experiment's Attempts wait to be published, and are not counted.
        #[getter]
        fn pending(&self) -> u64 {
            self.0.pending
        }

        /// How much the board's Review changed; None for a board as it was certified.
        #[getter]
        fn review<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.review)
        }

        fn _repr_html_(&self) -> String {
            scorestone_render::summary_html(&self.0)
        }
    }
}

view! {
    /// A leaderboard for each value of a key.
    Groups(scorestone::selection::Groups), scorestone_render::groups {
        /// Each value with its leaderboard. The entries without a value are under None.
        #[getter]
        fn summaries<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
            self.0.groups.iter().map(|group| (&group.value, Summary(group.summary.clone()))).into_py_dict(py)
        }
    }
}

view! {
    /// A board by its environments.
    Environments(compare::EnvironmentTable), scorestone_render::environments {
        /// One dict for each environment, hardest first.
        #[getter]
        fn rows<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.rows)
        }
    }
}

view! {
    /// The candidates of one Scorebook, compared in pairs.
    Comparison(compare::Comparison), scorestone_render::comparison {
        /// One dict for each pair.
        #[getter]
        fn pairs<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.pairs)
        }

        /// One dict for each candidate, with its rank and the range of ranks that the pairs leave open.
        #[getter]
        fn ranks<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.ranks)
        }
    }
}

view! {
    /// What changed between two Scorebooks.
    Change(compare::Change), scorestone_render::change {
        /// One dict for each candidate that both have; `a` is the new side and `b` the old.
        #[getter]
        fn pairs<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.pairs)
        }

        /// One dict for each group of Assessments between the two, with the scores and ranks that it moved.
        #[getter]
        fn steps<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.steps)
        }

        /// Whether the gate passed; None if neither `gate` nor `max_drop` was given.
        #[getter]
        fn passed(&self) -> Option<bool> {
            self.0.gate.as_ref().map(|gate| gate.passed)
        }
    }
}

view! {
    /// An experiment through all its versions.
    History(compare::History), scorestone_render::history {
        /// One dict for each version, newest first.
        #[getter]
        fn versions<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.versions)
        }

        /// One dict for each candidate, with its runs and the environments that flipped or are flaky.
        #[getter]
        fn candidates<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.candidates)
        }
    }
}

view! {
    /// Figures that the summary leaves out: pass@k, times, other scores, faults and checks.
    Details(compare::Details), details {}
}

view! {
    /// What it takes to detect a difference.
    Power(compare::Power), power {
        /// One dict for each number of repetitions, with the environments that it takes.
        #[getter]
        fn plans<'py>(&self, py: Python<'py>) -> Json<'py> {
            to_python(py, &self.0.plans)
        }
    }
}

/// What `Room.verify` found. It is true only if all was checked and nothing is damaged.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Verification(
    pub(crate) scorestone::Verification,
    pub(crate) Option<Vec<scorestone_sign::Checked>>,
);

#[pymethods]
impl Verification {
    /// Whether all was checked and nothing is damaged.
    #[getter]
    fn sound(&self) -> bool {
        self.0.is_sound()
    }

    /// Whether, besides, no evidence is withheld and no cell is missing.
    #[getter]
    fn complete(&self) -> bool {
        self.0.is_complete()
    }

    /// One dict for each damaged record.
    #[getter]
    fn damaged<'py>(&self, py: Python<'py>) -> Json<'py> {
        to_python(py, &self.0.damaged)
    }

    /// One dict for each record that was not checked because it is over a ceiling.
    #[getter]
    fn over<'py>(&self, py: Python<'py>) -> Json<'py> {
        to_python(py, &self.0.over)
    }

    /// One dict for each signature; None if no `signers` were given, so that none was checked.
    #[getter]
    fn checked_signatures<'py>(&self, py: Python<'py>) -> Json<'py> {
        to_python(py, &self.1)
    }

    /// The command line's JSON, as dicts and lists.
    fn to_dict<'py>(&self, py: Python<'py>) -> Json<'py> {
        let dict = to_python(py, &self.0)?;
        dict.set_item("sound", self.sound())?;
        dict.set_item("complete", self.complete())?;
        dict.set_item("signed", self.1.is_some().then_some(true))?;
        dict.set_item("checked_signatures", self.checked_signatures(py)?)?;
        Ok(dict)
    }

    fn __bool__(&self) -> bool {
        self.sound()
    }

    fn __repr__(&self) -> String {
        let scorestone::Verification { attempts, damaged, over, .. } = &self.0;
        let over = if over.is_empty() { String::new() } else { format!(" over={}", over.len()) };
        format!("<scorestone.Verification attempts={attempts} damaged={}{over}>", damaged.len())
    }
}
