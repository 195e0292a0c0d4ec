//! What the user's flags and the folders around a source say of it.

use std::path::Path;

use super::search::Claimed;
use super::submission::submission;
use crate::base::Settled;
use crate::{Ambiguity, Error, Flag, Options};

/// For each source. `paths` are those that the user gave.
pub(crate) fn stated(paths: &[&Path], sources: &[Claimed], options: &Options) -> Result<Vec<Settled>, Error> {
    let of_source = |source: &Claimed| {
        let candidate = match &options.candidate {
            Some(name) => Some(name.trim().to_owned()),
            None if options.candidate_per_folder => Some(first_folder(paths, &source.path)?),
            None if source.is_table() => None,
            None => submission(&source.path),
        };
        Ok(Settled {
            candidate,
            names_candidates: source.is_table(),
            benchmark: options.benchmark.as_deref().map(|name| name.trim().into()),
            ..Settled::default()
        })
    };
    sources.iter().map(of_source).collect()
}

/// The name of the folder, directly in one of `paths`, that `source` is or is in.
fn first_folder(paths: &[&Path], source: &Path) -> Result<String, Error> {
    let folder = paths.iter().find_map(|path| {
        let name = source.strip_prefix(path).ok()?.iter().next()?;
        path.join(name).is_dir().then(|| name.to_string_lossy().into_owned())
    });
    folder.ok_or_else(|| {
        let found = format!(
            "{} is in no candidate's folder: only the folders inside the given ones count",
            source.display()
        );
        let ambiguity = Ambiguity::new(found)
            .or("if it is in one, give the folder above that", [])
            .or("if not, import it apart", [Flag::new("candidate", "NAME")]);
        Error::Ambiguous(vec![ambiguity])
    })
}
