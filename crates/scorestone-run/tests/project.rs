//! A project folder with its own ledger and its own place for worlds.

use std::fs;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Mutex;

use scorestone::record::{Attempt, Outcome};
use scorestone::{AttemptLimits, Ledger, Room, ScorebookLimits};
use scorestone_run::{Event, Options, Report, Result, Suite};

pub(crate) const PASS: Outcome = Outcome::Verdict { passed: true, reward: 1.0 };
pub(crate) const FAIL: Outcome = Outcome::Verdict { passed: false, reward: 0.0 };

/// Passes a world whose `answer` is the hidden one.
pub(crate) const CHECK: &str = r#"cmp answer "$SCORESTONE_ENVIRONMENT/answer""#;

pub(crate) struct Project {
    folder: tempfile::TempDir,
    pub(crate) room: Room,
    pub(crate) notes: Mutex<Vec<String>>,
}

impl Project {
    /// A project with one task, whose answer is 42.
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let room = Ledger::open(folder.path().join("ledger.db")).unwrap().room("default").unwrap();
        let project = Self { folder, room, notes: Mutex::default() };
        project.task("one");
        project
    }

    pub(crate) fn task(&self, name: &str) {
        self.write(&format!("tasks/{name}/instruction.md"), "What is it?\n");
        self.write(&format!("tasks/{name}/answer"), "42\n");
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes the experiment. A candidate is its command, and then any further keys on lines of their own.
    pub(crate) fn define(&self, keys: &str, verifier: &str, candidates: &[&str]) -> &Self {
        let environments = if keys.contains("environments") { "" } else { "environments = 'tasks'" };
        let mut text = format!("name = 'suite'\n{environments}\n{keys}\nverifier = '''{verifier} '''\n");
        for (index, candidate) in candidates.iter().enumerate() {
            let (command, keys) = candidate.split_once('\n').unwrap_or((candidate, ""));
            text += &format!("[[candidates]]\nname = 'c{index:02}'\ncommand = '''{command} '''\n{keys}\n");
        }
        self.write("experiment.toml", text);
        self
    }

    pub(crate) fn try_run(&self, options: Options) -> Result<Report> {
        let observer = |event: Event<'_>| {
            if let Event::Note(note) = event {
                self.notes.lock().unwrap().push(note.into());
            }
        };
        let options = Options { worlds: Some(self.path("worlds")), observer: &observer, ..options };
        Suite::load(self.path("experiment.toml"))?.run(&self.room, &options)
    }

    pub(crate) fn run(&self) -> Report {
        self.try_run(Options::default()).unwrap()
    }

    /// The message of a run that must be refused before it touches the ledger.
    #[track_caller]
    pub(crate) fn refusal(&self) -> String {
        let message = self.try_run(Options::default()).unwrap_err().to_string();
        assert!(!self.path("ledger.db").exists());
        message
    }

    /// The current version's Attempts, by candidate and then environment.
    pub(crate) fn attempts(&self) -> Vec<Attempt> {
        let current = self.room.experiment("suite").unwrap().current();
        let book = self.room.scorebook_bounded(current, &ScorebookLimits::default()).unwrap().unwrap();
        let mut ids = Vec::new();
        book.for_each_cell(|cell| {
            ids.extend(cell.attempt.map(|scored| scored.id));
            Ok::<_, scorestone::Error>(())
        })
        .unwrap();
        let read =
            |id| Attempt::clone(&self.room.attempt_bounded(id, &AttemptLimits::default()).unwrap().unwrap());
        let mut attempts: Vec<Attempt> = ids.into_iter().map(read).collect();
        attempts.sort_by_key(|it| (it.facts.candidate.name.clone(), it.facts.environment.name.clone()));
        attempts
    }

    /// Runs, and returns each cell's outcome.
    pub(crate) fn outcomes(&self) -> Vec<Outcome> {
        self.run();
        self.attempts().iter().map(|attempt| attempt.facts.outcome).collect()
    }

    /// An Attachment's bytes; none if there is no such Attachment.
    pub(crate) fn bytes(&self, attempt: &Attempt, name: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Some(attachment) = attempt.evidence.attachments.iter().find(|it| it.name == name) {
            self.room.attachment(attachment).unwrap().read_to_end(&mut bytes).unwrap();
        }
        bytes
    }

    pub(crate) fn text(&self, attempt: &Attempt, name: &str) -> String {
        String::from_utf8(self.bytes(attempt, name)).unwrap()
    }

    /// The folders that runs have left.
    pub(crate) fn leftovers(&self) -> Vec<PathBuf> {
        let inside = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        inside(self.path("worlds")).flat_map(inside).collect()
    }
}

pub(crate) fn one_at_a_time() -> Options<'static> {
    Options { jobs: Some(1.try_into().unwrap()), ..Options::default() }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
