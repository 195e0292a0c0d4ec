//! From a form that was sent to the request that it makes.

use std::collections::BTreeMap;
use std::str::FromStr;

use scorestone::review::{Act, Grade, Proposal, Request};
use scorestone::{Filter, Name, Room};

use super::address::{Address, Key, Screen};
use super::problem::{Problem, Result};

struct Form(BTreeMap<String, String>);

impl Form {
    fn new(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    fn text(&self, field: &str) -> &str {
        self.0.get(field).map_or("", String::as_str)
    }
}

fn parsed<T: FromStr>(what: &str, text: &str) -> Result<T> {
    text.trim().parse().map_err(|_| Problem::usage(format!("\"{text}\" is not {what}")))
}

/// Makes the Assessment, and returns the page that shows it.
pub(super) fn commit(room: &Room, form: &[u8], author: Option<&str>) -> Result<Address> {
    let form = Form::new(form);
    let (page, query) = form.text("from").split_once('?').unwrap_or((form.text("from"), ""));
    let from = Address::parse(page, query)?;
    let experiment = room.experiment(from.required::<Name>(Key::Of)?.as_str())?;
    let mut request = request(&form)?;
    request.author = author.map(String::from);
    let leaves_board = request.act == Act::Exclude && request.filter.attempts.is_empty();
    Proposal::new(&experiment, request)?.commit()?;
    Ok(if leaves_board { from.to(Screen::Log) } else { from })
}

fn request(form: &Form) -> Result<Request> {
    let subject = Form::new(form.text("subject").as_bytes());
    let filter = match subject.0.first_key_value() {
        Some((kind, id)) if kind == "attempt" => Filter::attempt(id.parse()?),
        Some((kind, label)) if kind == "candidate" => Filter::candidate(label),
        Some((kind, name)) if kind == "environment" => Filter::environment(name),
        _ => Filter::default(),
    };
    let act = match form.text("verb") {
        "overrule" => Act::Overrule(grade(form)?),
        "exclude" => Act::Exclude,
        "tag" => Act::Tag(vec![(form.text("key").into(), form.text("value").into())]),
        "retract" => Act::Retract(vec![subject.text("assessment").parse()?]),
        other => return Err(Problem::usage(format!("\"{other}\" is not something that the viewer does"))),
    };
    let mut request = Request::new(act, filter, form.text("reason").replace("\r\n", "\n"));
    let cites = form.text("cites").split([',', ' ']).filter(|number| !number.is_empty());
    request.cites = cites.map(|number| parsed("the number of a Message", number)).collect::<Result<_>>()?;
    Ok(request)
}

fn grade(form: &Form) -> Result<Grade> {
    let mut grade = Grade::default();
    match form.text("outcome") {
        "" => {}
        "passed" => grade.passed = Some(true),
        "failed" => grade.passed = Some(false),
        fault => grade.fault = Some(parsed("an outcome", fault)?),
    }
    if !form.text("reward").is_empty() {
        grade.reward = Some(parsed("a reward", form.text("reward"))?);
    }
    Ok(grade)
}
