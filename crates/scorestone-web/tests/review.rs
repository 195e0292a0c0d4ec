//! Assessments made through the forms.

use scorestone::record::{Action, Fault, Outcome};

use crate::client::{Client, encoded};
use crate::fixture::{HOSTILE, book, demo, draft, empty_room, publish};

#[test]
fn an_overrule_is_made_shown_and_retracted() {
    let (room, ids) = demo();
    let client = Client::new(&room);
    let from = format!("attempt?of=demo&id={}", ids[0]);
    let subject = format!("attempt={}", ids[0]);
    let form = [
        ("verb", "overrule"),
        ("outcome", "failed"),
        ("reason", "it read\r\nthe answers"),
        ("cites", "3, 2"),
    ];
    let made = client.assess(&[&form[..], &[("subject", &subject), ("from", &from)]].concat());
    assert_eq!((made.status, made.header("location")), (303, Some(&*format!("{}{from}", client.root))));

    let log = book(&room).assessments().unwrap();
    assert_eq!(
        (&log[0].action, log[0].author.name(), &log[0].cites[..]),
        (&Action::Overrule(Outcome::passed(false)), "ada", &[1, 2][..])
    );
    assert_eq!(room.reason(log[0].reason.unwrap()).unwrap(), "it read\nthe answers");
    assert!(client.page(&from).contains("overruled;") && client.page("log?of=demo").contains("message=2#m2"));
    assert!(
        client.page("board?of=demo").contains("66.7%")
            && !client.page("board?of=demo&raw=1").contains("66.7%")
    );
    for earlier in [format!("{from}&raw=1"), from.replace("demo", "demo~1")] {
        let page = client.page(&earlier);
        assert!(!page.contains("overruled") && !page.contains("<form"), "{earlier}");
    }

    let subject = format!("assessment={}", log[0].id());
    let form =
        [("verb", "retract"), ("subject", &subject), ("reason", "it did not"), ("from", "log?of=demo")];
    assert_eq!(client.assess(&form).status, 303);
    assert!(!client.page(&from).contains("overruled;") && client.page("log?of=demo").contains(">retracted<"));
    assert_eq!(book(&room).summary().candidates[0].passed, 3);
}

#[test]
fn a_fault_and_a_reward_can_be_given() {
    let (room, ids) = demo();
    let client = Client::new(&room);
    let subject = format!("attempt={}", ids[0]);
    for (outcome, reward, expected) in [
        ("rate-limit", "", Outcome::Fault(Fault::RateLimit)),
        ("", "0.25", Outcome::Verdict { passed: false, reward: 0.25 }),
    ] {
        let form = [
            ("verb", "overrule"),
            ("subject", &subject),
            ("outcome", outcome),
            ("reward", reward),
            ("reason", "so"),
            ("from", "log?of=demo"),
        ];
        assert_eq!(client.assess(&form).status, 303);
        assert_eq!(book(&room).assessments().unwrap().pop().unwrap().action, Action::Overrule(expected));
    }
}

#[test]
fn a_name_that_looks_like_a_glob_means_only_itself() {
    let room = empty_room();
    publish(&room, ["*", "line\nbreak", HOSTILE, "other"].map(|name| draft("agent", name, true)));
    let client = Client::new(&room);
    for (name, left) in [("*", 3), ("line\nbreak", 2), (HOSTILE, 1)] {
        let subject = encoded(&[("environment", name)]);
        let from = format!("attempts?of=demo&{subject}");
        assert!(client.page(&from).contains(&format!("name=\"subject\" value=\"{subject}\"")));
        let made = client.assess(&[
            ("verb", "exclude"),
            ("subject", &subject),
            ("reason", "broken"),
            ("from", &from),
        ]);
        assert_eq!(made.header("location"), Some(&*format!("{}log?of=demo", client.root)));
        assert_eq!(book(&room).summary().environments, left);
    }
}

#[test]
fn a_form_that_is_refused_says_why_and_changes_nothing() {
    let (room, ids) = demo();
    let client = Client::new(&room);
    let subject = format!("attempt={}", ids[0]);
    let sound = [
        ("verb", "overrule"),
        ("subject", &subject),
        ("outcome", "failed"),
        ("reason", "so"),
        ("from", "log?of=demo"),
    ];
    for (field, cause) in [
        (("reason", " "), "needs a reason"),
        (("cites", "4"), "Message"),
        (("cites", "two"), "is not the number of a Message"),
        (("reward", "NaN"), "finite"),
        (("outcome", "good"), "is not an outcome"),
        (("subject", ""), "nothing says what to"),
        (("verb", "purge"), "is not something that the viewer does"),
        (("from", "//other.test/?of=demo"), "no such page"),
        (("from", "log?of=demo~1"), "cannot be"),
    ] {
        let answer = client.assess(&[&sound[..], &[field]].concat());
        assert!(
            (400..500).contains(&answer.status) && answer.text().contains(cause),
            "{field:?}: {}",
            answer.text()
        );
    }
    assert_eq!(book(&room).summary().review, None);
}
