//! Transcripts and Attachments: long, withheld and damaged.

use scorestone::record::Message;
use scorestone::{Ledger, NewAttachment};

use crate::client::{Client, encoded};
use crate::fixture::{HOSTILE, demo, draft, empty_room, night, publish};

fn next(page: &str) -> Option<String> {
    let (before, _) = page.split_once("\" rel=\"next\"")?;
    Some(before.rsplit('"').next()?.replace("&amp;", "&"))
}

/// The pages from `address` on.
fn pages(client: &Client, address: String) -> Vec<String> {
    std::iter::successors(Some(client.page(&address)), |page| Some(client.page(&next(page)?))).collect()
}

#[test]
fn a_long_transcript_comes_in_small_pages_that_have_each_message_once() {
    let room = empty_room();
    let mut long = draft("agent", "task", true);
    let size = |number: usize| if number.is_multiple_of(25) { 3 << 20 } else { 10 };
    long.messages = (1..=130)
        .map(|number| Message::new("user", format!("[said {number}]{}", " ".repeat(size(number)))))
        .collect();
    let id = publish(&room, [long])[0];
    let client = Client::new(&room);
    let pages = pages(&client, format!("attempt?id={id}"));
    assert!(pages.len() > 2 && pages.iter().all(|page| page.len() < 700 << 10));
    for number in 1..=130 {
        let has_it = |page: &&String| {
            page.contains(&format!("[said {number}]")) && page.contains(&format!("id=\"m{number}\""))
        };
        assert_eq!(pages.iter().filter(has_it).count(), 1, "{number}");
    }
    assert!(client.page(&format!("attempt?id={id}&message=130")).contains("[said 130]"));
    assert!(client.page(&format!("message?id={id}&message=25")).contains("[said 25]"));
    assert_eq!(client.get(&format!("attempt?id={id}&message=131")).status, 404);
}

#[test]
fn the_pages_of_an_attachment_add_up_to_its_text_wherever_they_cut() {
    let room = empty_room();
    let mut random = fastrand::Rng::with_seed(2);
    let text: String = (0..300_000).map(|_| ['a', 'é', '語', '😀'][random.usize(..4)]).collect();
    let mut with_files = draft("agent", "task", true);
    with_files.attachments = vec![
        NewAttachment::bytes("long.txt", text.clone()),
        NewAttachment::bytes("image.png", *b"\x89PNG\0"),
    ];
    let id = publish(&room, [with_files])[0];
    let client = Client::new(&room);
    let shown = |page: &String| {
        page.split("<div class=\"text\">").nth(1).unwrap().split('<').next().unwrap().to_owned()
    };
    let pages = pages(&client, format!("attachment?id={id}&file=long.txt"));
    assert!(pages.len() > 4 && pages.iter().map(shown).collect::<String>() == text);
    assert!(client.page(&format!("attachment?id={id}&file=image.png")).contains("This is not text"));
}

#[test]
fn a_download_has_the_exact_bytes_and_is_never_a_page() {
    let (room, ids) = demo();
    let mut large = draft("agent", "task", true);
    let bytes: Vec<u8> = (0..3_000_000_u32).map(|place| (place % 251) as u8).collect();
    large.attachments.push(NewAttachment::bytes("large", bytes.clone()));
    let large = publish(&room, [large])[0];
    let client = Client::new(&room);
    assert!(client.get(&format!("download?id={large}&file=large")).bytes == bytes);

    let answer = client.get(&format!(
        "download?id={}&{}",
        ids[0],
        encoded(&[("file", &format!("../{HOSTILE}.html"))])
    ));
    assert_eq!(answer.text(), format!("words of a file {HOSTILE}"));
    assert_eq!(answer.header("content-type"), Some("application/octet-stream"));
    let name =
        answer.header("content-disposition").unwrap().strip_prefix("attachment; filename*=UTF-8''").unwrap();
    assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'%'), "{name}");
}

#[test]
fn a_hit_leads_to_its_message_even_where_the_transcript_was_cut() {
    let room = empty_room();
    let mut long = draft("agent", "long", false);
    long.messages = (1..=4200).map(|number| Message::new("user", format!("line {number}."))).collect();
    let mut bare = night(1).remove(0);
    bare.scores_only = true;
    publish(&room, [long, bare]);
    let client = Client::new(&room);
    for number in [7, 2100, 4200] {
        let page = client.page(&format!("search?of=demo&pattern=LINE+{number}.&literal=1&case=any"));
        assert!(
            page.contains(&format!("<mark>line {number}.</mark>"))
                && page.contains("could hold a match: 1 Attempt")
        );
        let link =
            page.split_once("\" data-item").unwrap().0.rsplit('"').next().unwrap().replace("&amp;", "&");
        let (address, anchor) = link.split_once('#').unwrap();
        let page = client.page(address);
        let message = page.split_once(&format!("id=\"{anchor}\"")).unwrap().1.split("</li>").next().unwrap();
        assert!(message.contains(&format!("line {number}.")), "{link}");
    }
    let all = pages(&client, "search?of=demo&pattern=line+2%5Cd%5Cd%5C.|line+3%5Cd%5C.".into());
    assert_eq!(all.iter().map(|page| page.matches("<mark>").count()).collect::<Vec<_>>(), [100, 10]);
    assert!(client.page("search?of=demo&pattern=(").contains("the pattern is invalid"));
}

#[test]
fn a_fault_is_shown_with_its_error() {
    let room = empty_room();
    let mut broken = draft("agent", "task", false);
    broken.attachments.push(NewAttachment::bytes("error.txt", format!("no space left {HOSTILE}")));
    let id = publish(&room, [broken])[0];
    let client = Client::new(&room);
    for address in [format!("attempt?id={id}"), format!("beside?left={id}&right={id}")] {
        let page = client.page(&address);
        assert!(page.contains("no space left"));
        crate::fixture::assert_inert(&page, &address);
    }
}

#[test]
fn withheld_evidence_is_called_that() {
    let room = empty_room();
    let mut bare = night(1).remove(0);
    bare.scores_only = true;
    let id = publish(&room, [bare])[0];
    let client = Client::new(&room);
    let page = client.page(&format!("attempt?id={id}"));
    assert!(
        page.contains("the evidence was omitted")
            && page.contains("--scores-only")
            && !page.contains("no transcript")
    );
    assert_eq!(client.get(&format!("download?id={id}&file=fix.diff")).status, 422);
}

#[test]
fn damage_is_called_that_and_nothing_is_remembered_from_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ledger.db");
    let room = Ledger::open(&path).unwrap().room("default").unwrap();
    let id = publish(&room, night(1))[0];
    let attempt = room.attempt(id).unwrap().unwrap();
    let client = Client::new(&room);
    let damage = |id: scorestone::ContentId| {
        let edit = "UPDATE payloads SET bytes = zeroblob(length(bytes)) WHERE id = ?1";
        assert_eq!(rusqlite::Connection::open(&path).unwrap().execute(edit, [id.0.as_bytes()]).unwrap(), 1);
    };
    let address = format!("attempt?of=demo&id={id}");
    assert!(
        client.page(&address).contains("words of the prompt")
            && client.page("board?of=demo").contains("100.0%")
    );

    damage(attempt.evidence.messages[0].id);
    let page = client.page(&address);
    assert!(page.contains("Damaged") && !page.contains("words of the prompt"));
    let site = scorestone_web::write_site(
        &crate::fixture::book(&room),
        crate::site::WITH_EVIDENCE,
        &folder.path().join("site"),
    );
    assert!(site.unwrap_err().to_string().starts_with("corrupt"));
    assert_eq!(std::fs::read_dir(folder.path().join("site")).unwrap().count(), 0);

    damage(crate::fixture::book(&room).summary().scorecards[0]);
    let answer = client.get("board?of=demo");
    assert!(answer.status == 500 && answer.text().contains("Damaged") && !answer.text().contains("100.0%"));
}
