//! The folder of one judgment, which holds its answer until the ledger does.
//!
//! A judge writes its output and its exit code there itself, and outlives a runner that is killed. The next run
//! looks in the same place, and so finds every answer that was paid for.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use scorestone::prices::Prices;
use scorestone::record::{Action, Attempt, Author, Score, Spend, Subject};
use scorestone::secrets::Redactor;
use scorestone::{AttemptId, Digest, NewAssessment, RunId};

use super::answer::Answer;
use crate::shell::MAX_JSON_BYTES;
use crate::spent::known_nanodollars;
use crate::trace::{MAX_NANODOLLARS, SHOWN_BYTES};
use crate::untrusted::Untrusted;
use crate::usage;

pub(super) const STDOUT: &str = "stdout";
pub(super) const STDERR: &str = "stderr";
pub(super) const EXIT: &str = "exit";
pub(super) const VERDICT: &str = "verdict.json";
pub(super) const USAGE: &str = "usage.json";

/// How long a judgment may go on after an interruption, or after its runner's death.
pub(super) const AFTERLIFE: Duration = Duration::from_secs(30);

const EXPLANATION_BYTES: usize = 256 << 10;

/// How much output is searched for secrets before its end is shown.
const SEARCHED_BYTES: u64 = 64 << 10;

pub(super) struct Docket {
    pub(super) folder: PathBuf,
    pub(super) attempt: AttemptId,
    /// How many judgments of the Attempt the ledger had before. If it has more, it has this one.
    pub(super) earlier: u32,
    pub(super) judge: Digest,
}

/// Why there is no score.
pub(super) struct Failed {
    pub(super) reason: String,
    /// What the judge said, or the details.
    pub(super) words: String,
}

impl Failed {
    pub(super) fn new(reason: impl Into<String>, words: impl ToString) -> Self {
        Self { reason: reason.into(), words: words.to_string() }
    }
}

/// What came of a judgment, free of secrets.
pub(super) struct Judgment {
    pub(super) answer: Result<Answer, Failed>,
    pub(super) spend: Spend,
    /// Why the spend is unknown although the judge stated it.
    pub(super) bad_usage: Option<String>,
}

impl Docket {
    pub(super) fn new(within: &Path, attempt: AttemptId, earlier: u32, judge: Digest) -> Self {
        Self { folder: within.join(format!("{attempt}_{earlier}_{judge}")), attempt, earlier, judge }
    }

    /// Those that the workers of earlier runs have left in `folder`.
    pub(super) fn all_in(folder: &Path) -> Vec<Self> {
        let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let parse = |folder: PathBuf| {
            let mut parts = folder.file_name()?.to_str()?.split('_');
            let attempt = parts.next()?.parse().ok()?;
            let earlier = parts.next()?.parse().ok()?;
            let judge = Digest(parts.next()?.parse::<RunId>().ok()?.0);
            Some(Self { folder, attempt, earlier, judge })
        };
        entries(folder.into()).flat_map(entries).filter_map(parse).collect()
    }

    /// Creates its stdout and its stderr. The first is locked for as long as any process has it.
    pub(super) fn create_streams(&self) -> io::Result<[File; 2]> {
        let create = |name| File::options().append(true).create_new(true).open(self.folder.join(name));
        let stdout = create(STDOUT)?;
        stdout.lock()?;
        Ok([stdout, create(STDERR)?])
    }

    pub(super) fn is_running(&self) -> bool {
        self.open(STDOUT).is_ok_and(|(stdout, _)| stdout.try_lock().is_err())
    }

    /// The exit code of a judge that has ended by itself.
    pub(super) fn exit_code(&self) -> Option<i32> {
        str::from_utf8(&self.read(EXIT).ok()??).ok()?.trim().parse().ok()
    }

    /// Reads what the judge has left. `ended` has its exit code, or else what stopped it.
    pub(super) fn judgment(
        &self,
        ended: Result<i32, String>,
        attempt: &Attempt,
        redactor: &Redactor,
        prices: Option<&Prices>,
    ) -> Judgment {
        let answer = match ended {
            Ok(0) => self.answer(attempt, redactor),
            Ok(code) => Err(Failed::new(format!("the judge exited with {code}"), self.last_words(redactor))),
            Err(why) => Err(Failed::new(why, self.last_words(redactor))),
        };
        let stated = self.read(USAGE).map_err(|error| error.to_string());
        let spend = stated.and_then(|json| usage::read(&json.unwrap_or_default()));
        let bad_usage = spend.as_ref().err().map(|why| redactor.text(why).into_owned());
        let mut spend = spend.unwrap_or_default();
        if let Some(prices) = prices {
            prices.fill_in(&mut spend);
        }
        Judgment { answer, spend, bad_usage }
    }

    fn answer(&self, attempt: &Attempt, redactor: &Redactor) -> Result<Answer, Failed> {
        let malformed = |why: &str, name| {
            let words = format!("{}\n{}", redactor.text(why), self.tail(name, redactor));
            Failed::new("the judge's answer is malformed", words.trim())
        };
        for name in [VERDICT, STDOUT] {
            let bytes = self.read(name).map_err(|error| malformed(&error.to_string(), name))?;
            if let Some(bytes) = bytes.filter(|bytes| name == VERDICT || !bytes.trim_ascii().is_empty()) {
                let answer = Answer::parse(&bytes, attempt.evidence.message_count());
                let answer = answer.map_err(|why| malformed(&why, name))?;
                let clean = redactor.text(&answer.explanation);
                let mut explanation = clean[..clean.floor_char_boundary(EXPLANATION_BYTES)].to_owned();
                if explanation.len() < clean.len() {
                    explanation += "\n[the rest is cut]";
                }
                return Ok(Answer { explanation, ..answer });
            }
        }
        Err(Failed::new("the judge gave no answer", self.tail(STDERR, redactor)))
    }

    fn last_words(&self, redactor: &Redactor) -> String {
        let errors = self.tail(STDERR, redactor);
        if errors.is_empty() { self.tail(STDOUT, redactor) } else { errors }
    }

    /// The end of a file, without secrets or a terminal's colours.
    fn tail(&self, name: &str, redactor: &Redactor) -> String {
        let mut bytes = Vec::new();
        // What cannot be read says nothing.
        let _ = self.open(name).and_then(|(mut file, size)| {
            file.seek(SeekFrom::Start(size.saturating_sub(SEARCHED_BYTES)))?;
            file.take(SEARCHED_BYTES).read_to_end(&mut bytes)
        });
        let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
        let clean = redactor.text(plain.trim());
        clean[clean.floor_char_boundary(clean.len().saturating_sub(SHOWN_BYTES))..].to_owned()
    }

    fn open(&self, name: &str) -> io::Result<(File, u64)> {
        Untrusted::open(&self.folder)?.regular(Path::new(name))
    }

    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        Untrusted::open(&self.folder)?.read(&self.folder.join(name), MAX_JSON_BYTES)
    }
}

impl Judgment {
    /// As much of its cost as is known.
    pub(super) fn nanodollars(&self) -> Option<u64> {
        let known = known_nanodollars(&self.spend).min(MAX_NANODOLLARS);
        (known > 0 || self.spend.nanodollars().is_some()).then_some(known)
    }

    /// Its record. A failure is a score without a value, which keeps the cost and says why.
    pub(super) fn assessment(&self, score: &str, judge: Digest, attempt: &Attempt) -> NewAssessment {
        let (value, passed, reason, cites) = match &self.answer {
            Ok(answer) => (answer.reward, answer.passed, answer.explanation.clone(), answer.cites.clone()),
            Err(Failed { reason, words }) => (None, None, format!("{reason}\n{words}"), Vec::new()),
        };
        NewAssessment {
            subject: Subject::Attempt { id: attempt.id, origin: attempt.facts.provenance.origin },
            action: Action::Score(Score {
                name: score.into(),
                value,
                passed,
                nanodollars: self.nanodollars(),
            }),
            author: Author::Judge { name: score.into(), digest: judge },
            reason,
            cites,
        }
    }
}

/// Leaves what a closure returned, as a command would have.
pub(super) fn leave(folder: &Path, returned: Result<String, String>) -> io::Result<()> {
    match returned {
        Ok(answer) => fs::write(folder.join(STDOUT), answer).and_then(|()| fs::write(folder.join(EXIT), "0")),
        Err(why) => fs::write(folder.join(STDERR), why),
    }
}
