//! Pages that read every Attempt of a board that is too large for one request.

use scorestone::record::Message;
use scorestone::{Draft, Room};

use crate::client::{Answer, Client, links};
use crate::fixture::{draft, empty_room, publish};

const SEARCH: &str = "search?of=demo&pattern=needle";

fn needle(candidate: &str, task: usize) -> Draft {
    let mut draft = draft(candidate, &format!("task-{task:05}"), false);
    draft.messages.push(Message::new("assistant", format!("needle {task}.")));
    draft.facts.checks.insert("builds".into(), false);
    draft
}

/// 20,400 Attempts, of which the first, the last and one between have the word and fail the check.
fn haystack() -> Room {
    let room = empty_room();
    let one = |task| match task {
        0 | 9000 | 20_399 => needle("agent", task),
        _ => draft("agent", &format!("task-{task:05}"), true),
    };
    publish(&room, (0..20_400).map(one));
    room
}

fn assert_unfinished(answer: &Answer) {
    let page = answer.text();
    assert!(page.contains("Not finished") && !page.contains("<h2>Coverage</h2>") && !page.contains("<table"));
    assert!(!page.contains("No line matches"));
}

/// The finished page, after stretches that each said that they were not.
fn finished(client: &Client, address: &str) -> String {
    let mut answers: Vec<Answer> = client.stretches(address).collect();
    let last = answers.pop().unwrap().text();
    assert!(!answers.is_empty() && !last.contains("Not finished"), "{address}");
    assert!(links(&last).iter().all(|link| !link.contains("ticket")));
    answers.iter().for_each(assert_unfinished);
    last
}

#[test]
fn a_search_goes_on_to_the_end_of_the_version_that_it_began_on() {
    let room = haystack();
    let client = Client::new(&room);
    let first = client.get(SEARCH);
    assert_unfinished(&first);
    assert!(first.text().contains("<mark>needle</mark> 0."));
    let onward = first.onward().unwrap();
    publish(&room, [needle("a-newcomer", 7)]);

    // A ticket is good for its own page alone.
    let other = client.get(&onward.replace("needle", "thread"));
    assert!(other.onward().is_some() && !other.text().contains("<mark>"));

    let searched =
        |page: &str, attempts: &str| page.contains(&format!("Attempts searched</dt><dd>{attempts}<"));
    let whole = client.page(&onward);
    assert!(searched(&whole, "20,400") && whole.contains("<h2>Coverage</h2>"));
    assert_eq!(whole.matches("<mark>").count(), 3);

    // Once it is spent, the search starts again, on the version that is current then.
    let again = finished(&client, &onward);
    assert!(searched(&again, "20,401"));
    assert_eq!(again.matches("<mark>").count(), 4);
}

#[test]
fn a_page_by_a_check_has_no_figure_until_it_has_read_every_attempt() {
    let client = Client::new(&haystack());
    for (address, words) in [
        ("attempts?of=demo&where=failed_check%3Dbuilds", "<h2>3 Attempts</h2>"),
        ("board?of=demo&where=failed_check%3Dbuilds", "3 of 20,400"),
        ("groups?of=demo&by=failed_check", "where=failed_check%3Dbuilds"),
        ("search?of=demo&pattern=9000&where=failed_check%3Dbuilds", "Attempts searched</dt><dd>3<"),
        ("board?of=demo&where=check.bilds%3Dfailed", "the board has no key"),
    ] {
        let page = finished(&client, address);
        assert!(page.contains(words), "{address}: {page}");
    }
    assert!(client.get("board?of=demo&where=outcome%3Dfailed").onward().is_none());
}
