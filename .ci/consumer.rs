//! A user's program, which the install step builds against the packaged crates.

use scorestone::{Ledger, Reference, ScorebookLimits};
use scorestone_run::Suite;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let room = Ledger::open("scorestone.db")?.room("default")?;
    scorestone_import::import(&room, &["examples/results.csv"], &Default::default())?;
    Suite::load("examples/knapsack/experiment.toml")?.run(&room, &Default::default())?;

    for (name, leader) in [("results", "large"), ("knapsack", "exact")] {
        let reference: Reference = name.parse()?;
        let book = room.scorebook_bounded(reference, &ScorebookLimits::default())?.ok_or("absent")?;
        assert_eq!(book.summary().candidates[0].name, leader);
        println!("{name}: {leader} leads");
    }
    assert!(room.verify_all()?.is_sound());
    Ok(())
}
