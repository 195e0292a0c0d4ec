//! What the pages of a board say, and where they lead.

use std::collections::BTreeSet;

use scorestone::Digest;
use scorestone::edn::Value;
use scorestone::record::{Spend, Usage};

use crate::client::{Client, encoded, links};
use crate::fixture::{HOSTILE, assert_inert, demo, draft, empty_room, night, publish};

/// The Attempts that a list has, in its order.
fn listed(page: &str) -> Vec<String> {
    let cells = page.split("<td class=\"id\">").skip(1);
    cells.map(|cell| cell.split("id=").nth(1).unwrap()[..36].to_owned()).collect()
}

#[test]
fn every_link_leads_to_a_page_in_which_users_text_is_text() {
    let (room, ids) = demo();
    publish(&room, night(3));
    let client = Client::new(&room);
    let subject = format!("attempt={}", ids[0]);
    let tag =
        [("verb", "tag"), ("key", HOSTILE), ("value", HOSTILE), ("reason", HOSTILE), ("from", "log?of=demo")];
    for subject in [&subject, "candidate=careful"] {
        assert_eq!(client.assess(&[&tag[..], &[("subject", subject)]].concat()).status, 303);
    }

    // One page of each form of address, as there are very many ways to sort and cut the lists.
    let form = |address: &str| {
        address
            .split(['?', '&'])
            .map(|field| field.split('=').next().unwrap().to_owned())
            .collect::<BTreeSet<_>>()
    };
    let mut waiting = vec![
        "experiments".to_owned(),
        "groups?of=demo&by=ending".into(),
        "news?of=demo".into(),
        "search?of=demo&pattern=script&within=attachments".into(),
    ];
    let mut known = BTreeSet::new();
    let mut screens = BTreeSet::new();
    while let Some(address) = waiting.pop() {
        let page = client.page(&address);
        let screen = address.split('?').next().unwrap().to_owned();
        if screen != "download" && !screen.starts_with("viewer.") {
            assert_inert(&page, &address);
            let is_new =
                |link: &String| known.insert((form(link), link.contains("script"), link.contains("%7E")));
            waiting.extend(links(&page).into_iter().filter(is_new));
        }
        screens.insert(screen);
    }
    let expected = "attachment attempt attempts beside board change disagreements download environments history leaders \
                    log moves step";
    assert!(expected.split(' ').all(|screen| screens.contains(screen)), "{screens:?}");
}

#[test]
fn a_list_has_each_entry_once_across_its_pages_in_any_order() {
    let room = empty_room();
    let mut random = fastrand::Rng::with_seed(4);
    let mut costs: Vec<u64> = (1..=250).collect();
    random.shuffle(&mut costs);
    let priced = |(task, &cost): (usize, &u64)| {
        let mut draft = draft("agent", &format!("task-{task:03}"), cost % 5 == 0);
        draft.facts.spend =
            Spend::of(None, Usage { nanodollars: Some(cost * 1_000_000), ..Usage::default() });
        draft
    };
    let ids: Vec<String> =
        publish(&room, costs.iter().enumerate().map(priced)).iter().map(ToString::to_string).collect();
    let client = Client::new(&room);
    let all = |query: &str| -> Vec<String> {
        (1..=3)
            .flat_map(|page| {
                listed(&client.page(&format!("attempts?of=demo&candidate=agent&page={page}{query}")))
            })
            .collect()
    };
    assert_eq!(all(""), ids);
    let mut dearest: Vec<_> = costs.iter().zip(&ids).collect();
    dearest.sort_by(|left, right| right.cmp(left));
    assert_eq!(all("&sort=-Cost"), dearest.into_iter().map(|(_, id)| id.clone()).collect::<Vec<_>>());

    let passes: Vec<_> =
        costs.iter().zip(&ids).filter(|(cost, _)| *cost % 5 == 0).map(|(_, id)| id.clone()).collect();
    assert_eq!(listed(&client.page("attempts?of=demo&where=outcome%3Dpassed")), passes);
    assert!(client.page("attempts?of=demo").contains("failed <strong>200</strong>"));
    assert_eq!(client.get("attempts?of=demo&page=4").status, 404);
}

#[test]
fn an_attempt_leads_to_its_own_row_among_namesakes() {
    let room = empty_room();
    let twin = |passed| {
        let mut draft = draft("twin", "task", passed);
        draft.facts.candidate.digest = Digest::random();
        draft
    };
    let ids = publish(&room, [twin(true), twin(false)]);
    let client = Client::new(&room);
    for id in ids {
        let page = client.page(&format!("attempt?of=demo&id={id}"));
        let row = links(&page).into_iter().find(|link| link.ends_with("within=candidate")).unwrap();
        assert_eq!(listed(&client.page(&row)), [id.to_string()]);
    }
}

#[test]
fn stepping_shows_a_pass_beside_a_failure_for_each_disagreement() {
    let (room, ids) = demo();
    let client = Client::new(&room);
    let pair = encoded(&[("of", "demo"), ("a", "careful"), ("b", HOSTILE)]);
    assert!(client.page(&format!("disagreements?{pair}")).contains("2 disagreements"));
    let second = client.page(&format!("step?{pair}&step=2"));
    let shown: Vec<_> =
        ids.iter().map(|id| second.contains(&format!("attempt?of=demo&amp;id={id}"))).collect();
    assert_eq!(shown, [false, true, false, false, true, false]);
    assert_eq!(client.get(&format!("step?{pair}&step=3")).status, 404);
}

#[test]
fn pending_attempts_and_a_new_version_are_news() {
    let room = empty_room();
    let client = Client::new(&room);
    assert!(client.page("").contains("no experiments yet"));
    room.experiment("demo").unwrap().record([draft("agent", "one", true)]).unwrap();
    assert!(client.page("").contains("<strong>1 Attempt</strong> recorded and not yet published"));
    let before = client.page("news?of=demo");
    publish(&room, []);
    let after = client.page("news?of=demo");
    assert!(
        !before.contains("data-version") && after.contains("data-version") && !after.contains("recorded")
    );
}

#[test]
fn a_bad_address_gets_a_page_that_names_the_cause() {
    let client = Client::new(&demo().0);
    for (address, status, cause) in [
        ("nothing", 404, "no such page"),
        ("../board", 404, "no such page"),
        ("board", 400, "this page needs"),
        ("board?of=dmeo", 404, "no published board"),
        ("board?of=demo&colour=red", 400, "no page takes"),
        ("board?of=demo&ticket=x", 400, "cannot be"),
        ("board?of=demo&page=0", 400, "cannot be"),
        ("board?of=demo&page=18446744073709551615", 404, "only 1 page"),
        ("board?of=demo&where=ending%3Dlate", 400, "is one of"),
        ("attempts?of=demo&candidate=carefull", 404, "the nearest name is"),
        ("attempt?id=0000", 404, "no Attempt 0000"),
        ("attempt?id=%3Cscript%3E", 400, "must be a UUID"),
    ] {
        let answer = client.get(address);
        assert_eq!(answer.status, status, "{address}");
        assert!(answer.text().contains(cause), "{address}: {}", answer.text());
        assert_inert(&answer.text(), address);
    }
    let absent = client.get("nothing").text();
    assert_eq!(absent.split_once("<body").unwrap().1.matches("Not found").count(), 1);
}

#[test]
fn an_inline_value_is_shown_in_plain_words() {
    let room = empty_room();
    let mut traced = draft("agent", "task", true);
    let value = br#"{:steps [{:exit 0 :cuts [] :who :agent}] :version "1 <b>"}"#;
    traced.facts.value = Some(Value::read(value).unwrap().canonical().unwrap());
    let id = publish(&room, [traced])[0];
    let page = Client::new(&room).page(&format!("attempt?id={id}"));
    assert!(
        page.contains("steps 1: cuts (none), exit 0, who agent") && page.contains("version: 1 &lt;b&gt;")
    );
}
