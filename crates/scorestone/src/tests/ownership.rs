//! Copies of a ledger that share its artifact store.

use std::fs;
use std::path::{Path, PathBuf};

use crate::conformance::samples::*;
use crate::store::Directory;
use crate::{Error, Ledger, LedgerFault, Result, Room};

const NOT_OWNER: Option<Error> = Some(Error::Ledger(LedgerFault::NotOwner));
const OUTDATED: Option<Error> = Some(Error::Ledger(LedgerFault::Outdated));

/// A folder of ledgers and stores. Each Room closes its file when it is dropped.
struct Place(tempfile::TempDir);

impl Place {
    /// With `live`, which has the experiment e0, and its copy `backup`.
    fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        add(&place.room("live"), 0).unwrap();
        place.copy("live", "backup");
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn ledger(&self, file: &str, store: &str) -> Ledger {
        Ledger::open(self.path(file)).unwrap().with_artifacts(Directory::new(self.path(store)).unwrap())
    }

    fn room(&self, file: &str) -> Room {
        self.ledger(file, "store").room("main").unwrap()
    }

    fn copy(&self, from: &str, to: &str) {
        for file in files(&self.path(from)) {
            let within = file.strip_prefix(self.path(from)).unwrap();
            let copy: PathBuf = self.path(to).join(within).components().collect();
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(file, copy).unwrap();
        }
    }

    fn store(&self) -> Vec<(PathBuf, Vec<u8>)> {
        files(&self.path("store")).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect()
    }

    /// The marks of the owner and of its writes.
    fn marks(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let is_mark = |file: &Path| {
            let name = file.file_name().unwrap().to_str().unwrap();
            name.parse::<i64>().is_ok() || name == uuid::Uuid::nil().to_string()
        };
        self.store().into_iter().filter(|(file, _)| is_mark(file)).collect()
    }
}

fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    let mut found: Vec<_> = entries.flat_map(|entry| files(&entry.unwrap().path())).collect();
    found.sort();
    found
}

fn add(room: &Room, number: usize) -> Result<()> {
    import_with(room, &format!("e{number}"), vec![with_evidence(number, 0)], Default::default()).map(drop)
}

fn is_whole(room: &Room) -> bool {
    room.verify_all().unwrap().is_complete()
}

fn purge_any(room: &Room) -> Result<()> {
    let id = seal_all([with_evidence(0, 0)])?[0].id();
    room.purge(id).map(drop)
}

fn assert_only_reads(place: &Place, room: &Room, refusal: Option<Error>) {
    let before = place.store();
    assert_eq!([add(room, 9).err(), room.gc(false).err(), purge_any(room).err()], [refusal; 3]);
    assert!(is_whole(room) && place.store() == before);
}

#[test]
fn a_copy_only_reads_whether_or_not_the_original_has_gone_on() {
    let place = Place::new();
    assert_only_reads(&place, &place.room("backup"), NOT_OWNER);
    add(&place.room("live"), 1).unwrap();
    assert_only_reads(&place, &place.room("backup"), NOT_OWNER);
    assert!(is_whole(&place.room("live")));
}

#[test]
fn a_ledger_that_is_moved_or_linked_stays_the_owner_and_a_copy_in_its_place_is_not() {
    let place = Place::new();
    fs::rename(place.path("live"), place.path("moved")).unwrap();
    std::os::unix::fs::symlink(place.path("moved"), place.path("link")).unwrap();
    place.copy("backup", "live");
    assert_only_reads(&place, &place.room("live"), NOT_OWNER);
    add(&place.room("moved"), 1).unwrap();
    let linked = place.room("link");
    assert_eq!(linked.artifact_owner().unwrap().map(PathBuf::from), place.path("moved").canonicalize().ok());
    linked.remove_all().unwrap();
    assert_eq!(
        linked.gc(false).map(|freed| (freed.objects == freed.payloads, freed.erased)),
        Ok((true, true))
    );
}

#[test]
fn a_backup_that_is_restored_over_the_owner_is_known_by_the_writes_it_lacks() {
    let place = Place::new();
    (1..6).for_each(|number| add(&place.room("live"), number).unwrap());
    place.copy("live", "newer");
    place.copy("backup", "live");
    let restored = place.room("live");
    assert_only_reads(&place, &restored, OUTDATED);

    assert_eq!(
        [restored.take_over_artifacts(false), restored.take_over_artifacts(false)],
        [Ok(true), Ok(false)]
    );
    add(&restored, 2).unwrap();
    let freed = restored.gc(false).unwrap();
    assert!(freed.objects == 0 && freed.objects_left > 0 && !freed.erased);
    drop(restored);
    assert!(is_whole(&place.room("newer")));

    // It has more writes, but not those that followed the take-over.
    place.copy("newer", "live");
    assert_only_reads(&place, &place.room("live"), OUTDATED);
}

#[test]
fn a_ledger_that_is_behind_in_one_room_deletes_in_none() {
    let place = Place::new();
    add(&place.ledger("live", "store").room("later").unwrap(), 1).unwrap();
    place.copy("backup", "live");
    assert_eq!(purge_any(&place.room("live")).err(), OUTDATED);
    assert!(is_whole(&place.room("live")));
}

#[test]
fn after_a_take_over_the_former_owner_reads_and_keeps_its_own_payloads_until_they_are_discarded() {
    let place = Place::new();
    let former = place.room("live");
    add(&former, 1).unwrap();
    let owner = place.room("backup");
    let under_way = former.begin().unwrap();
    assert_eq!(owner.take_over_artifacts(false), Ok(true));
    under_way.record(&"late".parse().unwrap(), seal_all([with_evidence(2, 0)]).unwrap()).unwrap();
    under_way.commit().unwrap();

    add(&owner, 3).unwrap();
    let left = owner.gc(false).unwrap().objects_left;
    assert_only_reads(&place, &former, NOT_OWNER);

    owner.remove_all().unwrap();
    let freed = owner.gc(false).unwrap();
    assert_eq!((freed.objects, freed.objects_left), (freed.payloads, left));
    assert_eq!(owner.take_over_artifacts(true), Ok(true));
    assert_eq!(owner.gc(false).map(|freed| (freed.objects, freed.objects_left)), Ok((left, 0)));
}

#[test]
fn in_a_store_that_names_no_owner_nothing_older_is_deleted_until_it_is_taken_over() {
    let place = Place::new();
    place.marks().iter().for_each(|(mark, _)| fs::remove_file(mark).unwrap());
    let [original, copy] = ["live", "backup"].map(|file| place.room(file));
    let before = place.store();
    assert_eq!(purge_any(&copy), Err(Error::Ledger(LedgerFault::OwnerUnproven)));
    copy.remove_all().unwrap();
    assert!(copy.gc(false).unwrap().objects_left > 0 && place.store() == before);

    add(&original, 1).unwrap();
    assert_eq!([add(&copy, 9).err(), copy.gc(false).err()], [NOT_OWNER; 2]);
    original.experiment("e1").unwrap().remove().unwrap();
    assert_eq!(original.gc(false).map(|freed| (freed.objects > 0, freed.objects_left)), Ok((true, 0)));
    assert_eq!(purge_any(&original), Err(Error::Ledger(LedgerFault::OwnerUnproven)));
    original.take_over_artifacts(false).unwrap();
    purge_any(&original).unwrap();
}

#[test]
fn a_copy_with_a_copy_of_the_folder_goes_its_own_way() {
    let place = Place::new();
    place.copy("store", "second");
    let copy = place.ledger("backup", "second").room("main").unwrap();
    add(&copy, 1).unwrap();
    copy.take_over_artifacts(false).unwrap();
    copy.remove_all().unwrap();
    assert_eq!(copy.gc(false).unwrap().objects_left, 0);
    add(&place.room("live"), 2).unwrap();
    assert!(is_whole(&place.room("live")));
}

#[test]
fn a_backup_of_the_folder_made_of_hard_links_does_not_change() {
    let place = Place::new();
    let marks = place.marks();
    let link = |index: usize| place.path(&index.to_string());
    marks.iter().enumerate().for_each(|(index, (mark, _))| fs::hard_link(mark, link(index)).unwrap());
    add(&place.room("live"), 1).unwrap();
    assert_ne!(place.marks(), marks);
    assert!(marks.iter().enumerate().all(|(index, (_, bytes))| fs::read(link(index)).unwrap() == *bytes));
}

#[test]
fn a_folder_that_is_moved_by_copying_stays_the_owners() {
    let place = Place::new();
    place.copy("store", "second");
    purge_any(&place.ledger("live", "second").room("main").unwrap()).unwrap();
    assert_eq!(add(&place.ledger("backup", "second").room("main").unwrap(), 1).err(), NOT_OWNER);
}

#[test]
fn a_write_that_dies_before_or_after_its_commit_locks_nobody_out() {
    let place = Place::new();
    let room = place.room("live");
    room.begin().unwrap().certify(seal_all([with_evidence(1, 0)]).unwrap()).unwrap();
    let marks = place.marks();
    add(&room, 2).unwrap();
    marks.iter().for_each(|(mark, bytes)| fs::write(mark, bytes).unwrap());
    assert!(room.gc(false).unwrap().objects > 0 && is_whole(&room));

    place.marks().iter().for_each(|(mark, _)| fs::write(mark, "").unwrap());
    add(&room, 3).unwrap();
}

#[test]
fn what_a_failed_first_write_left_is_collected() {
    let place = Place(tempfile::tempdir().unwrap());
    let room = place.room("live");
    room.begin().unwrap().certify(seal_all([with_evidence(1, 0)]).unwrap()).unwrap();
    add(&room, 0).unwrap();
    if fs::metadata(place.path("live")).unwrap().created().is_ok() {
        assert!(room.gc(false).unwrap().objects > 0);
        assert_eq!(fs::read_dir(place.path("store")).unwrap().count(), 1);
    }
}

/// Whatever is copied, restored or moved, and whichever file then tries to write, the newest state stays whole.
#[test]
fn no_file_can_harm_the_one_that_wrote_last() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let place = Place::new();
        place.copy("live", "third");
        place.copy("live", "newest");
        for step in 1..25 {
            let [one, other] = [(); 2].map(|()| random.choice(["live", "backup", "third"]).unwrap());
            let action = random.u8(..6);
            if action == 0 && one != other {
                place.copy(one, other);
                continue;
            }
            if action == 1 && one != other {
                for (from, to) in [(one, "aside"), (other, one), ("aside", other)] {
                    fs::rename(place.path(from), place.path(to)).unwrap();
                }
                continue;
            }
            let room = place.room(one);
            let had = room.experiments().unwrap();
            let written = if action < 4 {
                add(&room, step)
            } else {
                room.remove_all().and_then(|_| room.gc(false).map(drop))
            };
            drop(room);
            if written.is_ok() {
                assert_eq!(had, place.room("newest").experiments().unwrap(), "seed {seed}");
                place.copy(one, "newest");
            }
            assert!(is_whole(&place.room("newest")), "seed {seed}");
        }
    }
}
