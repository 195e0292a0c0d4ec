//! The extension module `scorestone._native`. It converts arguments and results, and decides nothing itself.

mod arguments;
mod arrow;
mod attempt;
mod book;
mod calls;
mod correction;
mod entries;
mod evidence;
mod failure;
mod filter;
mod fork;
mod import;
mod json;
mod judge;
mod ledger;
mod record;
mod review;
mod room;
mod run;
mod search;
mod signing;
mod table;
mod terms;
mod view;
mod views;

/// The compiled part of the package. Import its names from `scorestone`.
#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        attempt::Attempt,
        book::{Scorebook, Scorecard},
        correction::Correction,
        entries::{Entries, Entry},
        evidence::{Content, Transcript},
        import::ImportReport,
        ledger::{Ledger, open},
        record::Experiment,
        review::Review,
        room::Room,
        run::RunReport,
        search::SearchResult,
        table::Table,
        view::Viewer,
        views::{Change, Comparison, Details, Environments, Groups, History, Power, Summary, Verification},
    };

    /// The `scorestone` command. It takes over the process's signals, so call it from nowhere else.
    #[pyfunction]
    fn main(py: Python<'_>) -> PyResult<u8> {
        // Python's own handler only sets a flag, which nothing would read. `signal` is slow to import.
        let signals = py.import("_signal")?;
        let interrupt = signals.getattr("SIGINT")?;
        if signals.call_method1("getsignal", (&interrupt,))?.is_callable() {
            signals.call_method1("signal", (interrupt, signals.getattr("SIG_DFL")?))?;
        }
        let arguments: Vec<OsString> = py.import("sys")?.getattr("argv")?.extract()?;
        Ok(py.detach(|| scorestone_cli::run(arguments)))
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        crate::fork::register(module.py())
    }
}
