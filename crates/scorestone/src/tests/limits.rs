//! Limits, ids and names are refused as they are made, so no store ever sees a bad one.

use crate::{
    AttemptId, AttemptLimits, Error, IdPrefix, Limit, Limits, Name, Reference, ScorebookLimits,
    ScorecardLimits,
};

fn assert_only_lowered<L: Limits + PartialEq + std::fmt::Debug>(ceilings: &[(&str, i128)]) {
    assert_eq!(L::LOWERABLE.len(), ceilings.len());
    for (&limit, &(name, ceiling)) in L::LOWERABLE.iter().zip(ceilings) {
        assert_eq!(L::from_map([(name, ceiling)]), Ok(L::default()));
        assert_ne!(L::from_map([(name, 1)]).unwrap(), L::default());
        for value in [0, -1, ceiling + 1, i128::MAX, 1 << 64] {
            assert_eq!(L::from_map([(name, value)]), Err(Error::InvalidLimit(limit)));
        }
    }
    for name in ["", "bytes", "MAX_BYTES", "max_depth", "max_attachments"] {
        assert_eq!(L::from_map([(name, 1)]), Err(Error::UnknownLimit));
    }
}

#[test]
fn limits_can_only_be_lowered() {
    let bytes = ("max_bytes", 4 << 20);
    let attempt = [bytes, ("max_checks", 1024), ("max_evidence_runs", 4096), ("max_evidence_messages", 4096)];
    let card = [
        bytes,
        ("max_candidates", 32),
        ("max_environments", 128),
        ("max_repetitions", 128),
        ("max_cells", 4096),
    ];
    let book = [
        ("max_list_bytes", 4 << 20),
        ("max_scorecards", 65_536),
        ("max_book_candidates", 4096),
        ("max_models", 4096),
        ("max_total_bytes", 4 << 30),
    ];
    assert_only_lowered::<AttemptLimits>(&attempt);
    assert_only_lowered::<ScorecardLimits>(&card);
    assert_only_lowered::<ScorebookLimits>(&[card, book].concat());
    assert_eq!(AttemptLimits::from_map([("max_cells", 1)]), Err(Error::UnknownLimit));
    assert_eq!(ScorecardLimits::default().max_cells(-1), Err(Error::InvalidLimit(Limit::Cells)));
}

#[test]
fn ids_prefixes_and_names_have_one_meaning() {
    let id = "0f8e7d6c-5b4a-4392-8170-a1b2c3d4e5f6";
    assert_eq!(id[1..].parse::<AttemptId>(), Err(Error::InvalidId));
    assert!(id[..11].parse::<IdPrefix>().unwrap().range().contains(&id.parse::<AttemptId>().unwrap().0));
    for text in ["0f8", "0f8g", "0f8e-", "é0f8e", ""] {
        assert_eq!(text.parse::<IdPrefix>(), Err(Error::InvalidId), "{text}");
    }
    for text in ["", " a", "a\n", "a~1", id, &"a".repeat(201)] {
        assert_eq!(text.parse::<Name>(), Err(Error::InvalidName), "{text}");
    }
    assert_eq!("a~b~2".parse(), Ok(Reference::Version { name: "a~b".parse().unwrap(), back: 2 }));
}
