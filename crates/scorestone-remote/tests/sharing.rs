//! Several clients at one ledger.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use scorestone::{Error, StorageFault, Watcher};

use crate::support::*;

#[test]
#[ignore = "needs servers"]
fn gc_beside_writers_frees_nothing_that_they_need() {
    let (ledger, folder, is_done) = (fresh_ledger(), fresh_folder(), AtomicBool::new(false));
    let client = || room(&ledger, Some(&folder));
    let freed = std::thread::scope(|scope| {
        let collector = scope.spawn(|| {
            let (room, mut freed) = (client(), 0);
            while !is_done.load(SeqCst) {
                freed += room.gc(false).unwrap().objects;
            }
            freed
        });
        let writers = [0, 1, 2].map(|candidate| {
            scope.spawn(move || {
                let room = client();
                for environment in 0..8 {
                    // Nothing keeps this copy, so the next write may find its payloads there or being deleted.
                    let cell = || draft(candidate, environment, 50);
                    room.writing(|batch| batch.certify(vec![scorestone::Sealer::default().seal(cell())?]))
                        .unwrap();
                    room.writing(|batch| {
                        batch.certify(vec![scorestone::Sealer::default().seal(draft(9, environment, 50))?])
                    })
                    .unwrap();
                    publish(&room, vec![cell()]).unwrap();
                }
            })
        });
        let written = writers.map(|writer| writer.join().is_ok());
        is_done.store(true, SeqCst);
        assert_eq!(written, [true; 3]);
        collector.join().unwrap()
    });
    assert!(freed > 0);
    assert_eq!(current(&client()), Ok(expected(matrix(3, 8, 50))));
    assert!(client().verify_all().unwrap().is_sound());
}

#[derive(Default)]
struct Impatient(AtomicBool);

impl Watcher for Impatient {
    fn interrupted(&self) -> bool {
        self.0.load(SeqCst)
    }

    fn waiting(&self) {
        self.0.store(true, SeqCst);
    }
}

#[test]
#[ignore = "needs servers"]
fn a_writer_holds_up_only_the_writers_of_its_own_room() {
    let ledger = open(&fresh_ledger(), None).unwrap();
    let impatient = |name| ledger.room(name).unwrap().watched(Arc::new(Impatient::default()));
    for (round, read) in [(1, Err(Error::NotFound)), (2, Ok(expected(matrix(1, 1, 5))))] {
        let batch = impatient("busy").begin().unwrap();
        assert_eq!(publish(&impatient("busy"), matrix(1, round, 5)), Err(Error::Interrupted));
        assert_eq!(current(&impatient("busy")), read);
        publish(&impatient("free"), matrix(1, round, 5)).unwrap();
        drop(batch);
        publish(&impatient("busy"), matrix(1, round, 5)).unwrap();
    }
}

#[test]
#[ignore = "needs servers"]
#[allow(unsafe_code, reason = "there is no safe fork")]
fn a_forked_child_makes_its_own_connections_and_leaves_its_parents_alone() {
    let ledger = open(&fresh_ledger(), Some(&fresh_folder())).unwrap();
    let (room, other) = (ledger.room("default").unwrap(), ledger.room("other").unwrap());
    let batch = other.begin().unwrap();
    publish(&room, matrix(1, 1, 5)).unwrap();
    // SAFETY: the child leaves by `_exit`, or by the alarm if it meets a lock that another thread held.
    let child = unsafe { libc::fork() };
    if child == 0 {
        unsafe { libc::alarm(60) };
        let is_right =
            batch.commit() == fault(StorageFault::Forked) && publish(&room, matrix(1, 2, 5)).is_ok();
        drop((room, other, ledger));
        unsafe { libc::_exit(i32::from(!is_right)) };
    }
    let mut status = -1;
    unsafe { libc::waitpid(child, &raw mut status, 0) };
    assert_eq!(status, 0);
    assert_eq!(batch.commit(), Ok(()));
    assert_eq!(current(&room), Ok(expected(matrix(1, 2, 5))));
}
