//! The usual homes of credentials, which no confined command can read unless the experiment hands one over.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::refuse;
use crate::scripts::{Scripts, file_name};
use crate::suite::Command;
use crate::variables::Passed;
use crate::{Result, Task};

/// Paths from the home folder. Where a tool keeps programs or caches in its folder too, only the file is named.
#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    // Keys and stores of passwords.
    ".ssh", ".gnupg", ".password-store", ".local/share/keyrings", ".local/share/python_keyring", ".config/op",
    ".config/sops", ".vault-token", ".netrc", ".authinfo", ".env",
    // Git and its hosts.
    ".git-credentials", ".config/git/credentials", ".config/gh", ".config/hub", ".config/glab-cli",
    // Clouds.
    ".aws", ".azure", ".config/gcloud", ".gsutil", ".boto", ".s3cfg", ".oci", ".config/doctl", ".config/rclone",
    ".config/openstack", ".mc", ".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json",
    ".fly/config.yml", ".databrickscfg", ".modal.toml",
    // Containers and clusters.
    ".kube", ".docker/config.json", ".dockercfg", ".config/containers/auth.json", ".config/helm",
    // Package registries.
    ".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
    ".config/pypoetry/auth.toml",
    // Databases.
    ".pgpass", ".pg_service.conf", ".my.cnf", ".mylogin.cnf",
    // Model hubs and trackers.
    ".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".huggingface/token", ".kaggle",
    ".config/kaggle", ".modelscope/credentials", ".ollama/id_ed25519", ".config/io.datasette.llm/keys.json",
    ".mlflow/credentials",
];

/// Agents' sign-ins. `env = ["HOME"]` hands these over, since that is what it is for.
#[rustfmt::skip]
const SIGN_INS: &[&str] = &[
    ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".gemini/.env",
    ".config/github-copilot", ".local/share/opencode/auth.json",
];

/// Variables that move the paths which begin so.
const MOVED: [(&str, &str); 22] = [
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_RUNTIME_DIR", ".config"),
    ("GNUPGHOME", ".gnupg"),
    ("NETRC", ".netrc"),
    ("GH_CONFIG_DIR", ".config/gh"),
    ("AWS_SHARED_CREDENTIALS_FILE", ".aws"),
    ("AWS_CONFIG_FILE", ".aws"),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", ".aws"),
    ("AZURE_CONFIG_DIR", ".azure"),
    ("CLOUDSDK_CONFIG", ".config/gcloud"),
    ("GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud"),
    ("KUBECONFIG", ".kube"),
    ("DOCKER_CONFIG", ".docker"),
    ("REGISTRY_AUTH_FILE", ".config/containers/auth.json"),
    ("CARGO_HOME", ".cargo"),
    ("PGPASSFILE", ".pgpass"),
    ("HF_HOME", ".cache/huggingface"),
    ("HF_TOKEN_PATH", ".cache/huggingface/token"),
    ("CLAUDE_CONFIG_DIR", ".claude"),
    ("CODEX_HOME", ".codex"),
];

/// Folders of other people's code, in which no `.env` is looked for.
const INSTALLED: [&str; 5] = [".git", "node_modules", "site-packages", "target", "__pycache__"];

/// How far a project, which may be a whole home folder, is searched.
const MAX_DEPTH: usize = 8;

struct Credential {
    /// Free of links.
    path: PathBuf,
    /// Where its tool looks for it, which may be a link to it or to a folder that holds it.
    known_as: PathBuf,
    /// What a script would call it, such as `.aws`.
    name: String,
}

/// Those that exist on this machine.
pub(super) struct Credentials(Vec<Credential>);

/// What an experiment hands over to one command, besides the paths in its `env`. All are free of links.
pub(super) struct Handed<'a> {
    /// Each with all that is in it.
    pub(super) paths: Vec<PathBuf>,
    /// A verifier gets the credentials that its own scripts name.
    pub(super) scripts: Option<&'a Scripts>,
    /// The setting that hands over more.
    pub(super) key: &'a str,
}

impl Credentials {
    /// Looks in the home folder, and in and above the `project` but for the folders that are `hidden` already.
    pub(super) fn find(project: &Path, hidden: &BTreeSet<PathBuf>) -> Self {
        let mut found = Self(Vec::new());
        for name in IN_HOME.iter().chain(SIGN_INS) {
            let moved = MOVED.iter().flat_map(|(variable, start)| {
                let rest = Path::new(name).strip_prefix(start).ok();
                let places = env::var_os(variable).map(|value| Vec::from_iter(env::split_paths(&value)));
                let places = places.unwrap_or_default().into_iter().filter(|place| place.is_absolute());
                places.filter_map(move |place| Some(place.iter().chain(rest?).collect::<PathBuf>()))
            });
            for place in env::home_dir().map(|home| home.join(name)).into_iter().chain(moved) {
                found.add(&place, name);
            }
        }
        let is_searched = |entry: &DirEntry| {
            let is_installed = INSTALLED.iter().any(|name| entry.file_name() == *name);
            entry.depth() == 0 || !is_installed && !hidden.contains(entry.path())
        };
        let within = WalkDir::new(project).max_depth(MAX_DEPTH).into_iter().filter_entry(is_searched);
        let above = project.ancestors().skip(1).flat_map(|folder| WalkDir::new(folder).max_depth(1));
        for entry in within.chain(above).flatten() {
            let name = entry.file_name().to_string_lossy();
            if is_dotenv(&name) && entry.path().is_file() {
                found.add(entry.path(), &name);
            }
        }
        found.0.retain(|credential| !project.starts_with(&credential.path));
        found
    }

    /// Adds the `.env` files that links bring into the workspaces of `tasks`, wherever those lie.
    pub(super) fn add_linked(&mut self, tasks: &[Task]) {
        let mut seen = BTreeSet::new();
        for task in tasks {
            let Some((folder, workspace)) = task.folder.as_ref().zip(task.workspace.as_ref()) else {
                continue;
            };
            let files = task.sources.paths().filter(|path| is_dotenv(file_name(path)));
            let targets = task.sources.links.iter().filter(|(name, _)| name.starts_with("workspace"));
            let targets = targets.map(|(_, target)| &**target).filter(|it| is_dotenv(file_name(it)));
            for path in files.filter(|path| path.starts_with(&workspace.folder)).chain(targets) {
                let Ok(real) = path.canonicalize() else { continue };
                if real.is_file() && !real.starts_with(folder) && seen.insert(real) {
                    self.add(path, file_name(path));
                }
            }
        }
    }

    /// Adds what is at `place`, and the files that links in it lead to, as a manager of dotfiles makes them.
    fn add(&mut self, place: &Path, name: &str) {
        let Ok(path) = place.canonicalize() else { return };
        let links = WalkDir::new(&path).max_depth(2).into_iter().flatten().filter(DirEntry::path_is_symlink);
        let linked = links.flat_map(|link| link.path().canonicalize()).filter(|end| end.is_file());
        for end in linked.chain([path.clone()]).filter(|end| end.is_file() || end.is_dir()) {
            self.0.push(Credential { path: end, known_as: path.clone(), name: name.into() });
        }
    }

    /// Sets the credentials that `command`, which is `who`'s, may not read, and the parts of them that it may.
    pub(super) fn withhold(&self, who: &str, command: &mut Command, handed: Handed) -> Result<()> {
        let values = command.env.iter().filter(|variable| variable.name != "HOME");
        let values = values.filter_map(|variable| Some((&*variable.name, variable.value.as_ref()?)));
        let mut pointed_at = command.writable.clone();
        let mut paths = handed.paths;
        for (name, value) in values {
            let places = env::split_paths(value)
                .filter(|path| path.is_absolute())
                .flat_map(|path| path.canonicalize());
            // HF_HOME names a cache, and is no way to ask for the token in it.
            let is_sign_in = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "DOCKER_CONFIG"].contains(&name);
            if is_sign_in { &mut paths } else { &mut pointed_at }.extend(places);
        }
        let is_our_home =
            |variable: &Passed| variable.name == "HOME" && variable.value == env::var_os("HOME");
        let has_home = command.env.iter().any(is_our_home);
        for Credential { path, known_as, name } in &self.0 {
            let is_named =
                |scripts: &Scripts| scripts.mention(name) || is_dotenv(name) && scripts.mention("dotenv");
            let is_handed = paths.iter().any(|place| path.starts_with(place) || known_as.starts_with(place))
                || pointed_at.contains(known_as)
                || has_home && SIGN_INS.contains(&&**name)
                || handed.scripts.is_some_and(is_named);
            if is_handed {
                continue;
            }
            // What it may write it may rename, and the new name would not be hidden.
            if let Some(place) =
                command.writable.iter().find(|place| command.confine && path.starts_with(place))
            {
                let key = handed.key;
                refuse!(
                    "`writable` names {}, which would expose {} to {who}; name a narrower path, or hand that over \
                     with `{key}`",
                    place.display(),
                    path.display()
                );
            }
            command.credentials.insert(path.clone());
            let within = paths.iter().chain(&pointed_at).filter(|place| place.starts_with(path));
            command.readable.extend(within.cloned());
        }
        Ok(())
    }
}

pub(super) fn is_dotenv(name: &str) -> bool {
    let is_sample = ["example", "sample", "template", "dist"]
        .contains(&name.rsplit(['.', '-', '_']).next().unwrap_or(name));
    let rest = name.strip_prefix(".envrc").or(name.strip_prefix(".env"));
    !is_sample && (name.ends_with(".env") || rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic)))
}
