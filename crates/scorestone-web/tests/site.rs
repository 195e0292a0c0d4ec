//! A board as files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use scorestone::Filter;
use scorestone::review::{Act, Proposal, Request};
use scorestone::{OnConflict, Room};
use scorestone_render::viewer::SiteOptions;
use scorestone_web::write_site;

use crate::client::links;
use crate::fixture::{assert_inert, book, demo, night};

pub(crate) const WITH_EVIDENCE: SiteOptions<'_> = SiteOptions { with_evidence: true, baseline: None };

fn files(folder: &Path) -> BTreeMap<String, String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap()))
        .collect()
}

fn has(files: &BTreeMap<String, String>, words: &str) -> bool {
    files.values().any(|file| file.contains(words))
}

fn exclude(room: &Room, experiment: &str, filter: Filter, reason: &str) {
    let request = Request::new(Act::Exclude, filter, reason).by("ada");
    Proposal::new(&room.experiment(experiment).unwrap(), request).unwrap().commit().unwrap();
}

#[test]
fn a_site_has_every_attempt_and_links_only_to_its_own_files() {
    let (room, ids) = demo();
    exclude(&room, "demo", Filter::attempt(ids[0]), "it cheated");
    for options in [SiteOptions::default(), WITH_EVIDENCE] {
        let folder = tempfile::tempdir().unwrap();
        let written = write_site(&book(&room), options, folder.path()).unwrap();
        let files = files(folder.path());
        assert_eq!(written.files + 1, files.len() as u64);
        for (name, page) in files.iter().filter(|(name, _)| name.ends_with(".html")) {
            assert_inert(page, name);
            assert!(page.contains("Content-Security-Policy") && !page.contains("<form"), "{name}");
            links(page).iter().for_each(|link| assert!(files.contains_key(link), "{link} in {name}"));
        }
        assert!(ids.iter().all(|id| files.contains_key(&format!("attempt-{id}.html"))));
        assert!(files[&format!("attempt-{}.html", ids[0])].contains(">excluded<"));
        assert_eq!(
            [has(&files, "words of the prompt"), has(&files, "words of a file"), has(&files, "-old")],
            [options.with_evidence; 3]
        );
    }
}

#[test]
fn a_site_tells_nothing_of_another_experiment_that_has_the_same_attempts() {
    let room = crate::fixture::empty_room();
    let drafts = night(1);
    let copies = drafts.iter().map(|draft| scorestone::Draft::new(draft.facts.clone())).collect::<Vec<_>>();
    let other = room.experiment("private").unwrap();
    let ids = other.record(drafts.iter().map(|draft| scorestone::Draft::new(draft.facts.clone()))).unwrap();
    other.publish(OnConflict::Refuse).unwrap();
    assert_eq!(crate::fixture::publish(&room, copies), ids);
    exclude(&room, "private", Filter::attempt(ids[0]), "a private remark");
    let folder = tempfile::tempdir().unwrap();
    write_site(&book(&room), WITH_EVIDENCE, folder.path()).unwrap();
    assert!(!has(&files(folder.path()), "private"));
}

#[test]
fn a_later_site_clears_away_the_earlier_one_and_nothing_else() {
    let room = demo().0;
    let [folder, fresh] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::write(folder.path().join("CNAME"), "board.test").unwrap();
    write_site(&book(&room), WITH_EVIDENCE, folder.path()).unwrap();
    write_site(&book(&room), SiteOptions::default(), folder.path()).unwrap();
    write_site(&book(&room), SiteOptions::default(), fresh.path()).unwrap();
    let mut left = files(folder.path());
    assert_eq!(left.remove("CNAME").as_deref(), Some("board.test"));
    assert!(left == files(fresh.path()));
}

#[test]
fn a_file_of_someone_else_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("log.html"), "my own").unwrap();
    let refusal = write_site(&book(&demo().0), SiteOptions::default(), folder.path()).unwrap_err();
    assert!(refusal.to_string().contains("\"log.html\""), "{refusal}");
    assert_eq!(files(folder.path()), BTreeMap::from([("log.html".into(), "my own".into())]));
}
