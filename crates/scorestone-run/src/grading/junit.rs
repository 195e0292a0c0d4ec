//! JUnit reports, and the tests that an environment expects in them.

use std::collections::{BTreeMap, HashMap};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// A test's name is cut to this many bytes.
const MAX_NAME_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed,
    Skipped,
    Failed,
}

pub(super) struct Case {
    /// Its class and name, with a dot between them.
    name: String,
    has_class: bool,
    status: Status,
}

/// Reads the tests of one report, or of several that were joined.
pub(super) fn parse(xml: &[u8]) -> Result<Vec<Case>, String> {
    // A test's output may be in any encoding.
    let text = String::from_utf8_lossy(xml);
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut cases = Vec::new();
    let mut open: Option<Case> = None;
    let mut depth = 0_usize;
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(element) => {
                depth += 1;
                match (element.local_name().into_inner(), &mut open) {
                    ("testcase", None) => open = Some(case(&element).map_err(|error| error.to_string())?),
                    ("testcase", Some(_)) => return Err("a test is within another".into()),
                    ("failure" | "error", Some(case)) => case.status = Status::Failed,
                    ("skipped", Some(case)) => case.status = case.status.max(Status::Skipped),
                    _ => {}
                }
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                cases.extend(open.take_if(|_| element.local_name().into_inner() == "testcase"));
            }
            Event::Eof if depth > 0 => return Err("it ends early".into()),
            Event::Eof => return Ok(cases),
            _ => {}
        }
    }
}

fn case(element: &BytesStart) -> quick_xml::Result<Case> {
    let attribute = |name: &str| -> quick_xml::Result<String> {
        let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
        Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.trim().into())
    };
    let class = attribute("classname")?;
    let own = attribute("name")?;
    let has_class = !class.is_empty();
    let mut name = if has_class { format!("{class}.{own}") } else { own };
    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
    // GoogleTest and CTest mark a test in this attribute, and may give it no child.
    let status = match &*attribute("status")? {
        "notrun" | "disabled" | "skipped" => Status::Skipped,
        "fail" | "failed" => Status::Failed,
        _ => Status::Passed,
    };
    Ok(Case { name, has_class, status })
}

/// The checks of a report, and the `expected` tests that did not run.
///
/// An expected test is a check under the name that the experiment gives it, and is false unless it ran and
/// passed. Any other test is a check unless it was skipped.
pub(super) fn checks<'a>(cases: &[Case], expected: &'a [String]) -> (BTreeMap<String, bool>, Vec<&'a str>) {
    let spelt: Vec<String> = expected.iter().map(|name| dotted(name)).collect();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut by_ending: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, name) in spelt.iter().enumerate() {
        by_name.entry(name).or_default().push(index);
        endings(name).for_each(|ending| by_ending.entry(ending).or_default().push(index));
    }
    let mut worst: Vec<Option<Status>> = vec![None; expected.len()];
    let mut checks = BTreeMap::new();
    for case in cases {
        let name = dotted(&case.name);
        let mut matches: Vec<usize> =
            endings(&name).filter_map(|ending| by_name.get(ending)).flatten().copied().collect();
        // A runner leaves out the folders above its root. That must not let one test stand for two.
        if let Some(&[only]) = by_ending.get(&*name).map(Vec::as_slice).filter(|_| case.has_class) {
            matches.push(only);
        }
        if matches.is_empty() && case.status != Status::Skipped {
            *checks.entry(case.name.clone()).or_insert(true) &= case.status == Status::Passed;
        }
        for index in matches {
            worst[index] = worst[index].max(Some(case.status));
        }
    }
    let mut not_run = Vec::new();
    for (name, status) in expected.iter().zip(worst) {
        *checks.entry(name.clone()).or_insert(true) &= status == Some(Status::Passed);
        if matches!(status, None | Some(Status::Skipped)) {
            not_run.push(&**name);
        }
    }
    (checks, not_run)
}

/// One spelling for `tests/test_a.py::Case::test_b` and `tests.test_a.Case.test_b`. Parameters stay as they are.
fn dotted(name: &str) -> String {
    let (path, parameters) = name.split_at(name.find('[').unwrap_or(name.len()));
    path.replace(".py::", ".").replace("::", ".").replace('/', ".") + parameters
}

/// A name, and what follows each of its dots.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    const MOST: usize = 64;
    let path = &name[..name.find('[').unwrap_or(name.len())];
    path.rmatch_indices('.').take(MOST).map(|(dot, _)| &name[dot + 1..]).chain([name])
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = r#"<?xml version="1.0"?><testsuites><testsuite>
        <testcase classname="tests.test_a" name="test_ok[1.5-a/b]"/>
        <testcase classname="tests.test_a.Case" name="test_bad"><failure message="&lt;">x</failure></testcase>
        <testcase classname="tests.test_a" name="test_later"><skipped/></testcase>
        <testcase classname="crate" name="module::twice"/>
        <testcase classname="crate" name="module::twice"><error/></testcase>
        <testcase classname="Suite" name="Off" status="notrun"/>
        <testcase name="a &amp; b"><system-out><![CDATA[<failure/>]]></system-out></testcase>
        </testsuite></testsuites>"#;

    #[test]
    fn an_expected_test_passes_only_if_it_ran_and_passed() {
        let cases = parse(REPORT.repeat(2).as_bytes()).unwrap();
        for (name, passes, ran) in [
            ("tests/test_a.py::test_ok[1.5-a/b]", true, true),
            ("project/tests/test_a.py::test_ok[1.5-a/b]", true, true),
            ("test_ok[1.5-a/b]", true, true),
            ("a & b", true, true),
            ("Case::test_bad", false, true),
            ("module::twice", false, true),
            ("test_ok", false, false),
            ("ok[1.5-a/b]", false, false),
            ("5-a/b]", false, false),
            ("test_b.py::test_ok[1.5-a/b]", false, false),
            ("test_later", false, false),
            ("Suite.Off", false, false),
        ] {
            let expected = [name.to_owned()];
            let (checks, not_run) = checks(&cases, &expected);
            assert_eq!((checks[name], not_run.is_empty()), (passes, ran), "{name}");
        }
        assert_eq!(checks(&cases, &[]).0.into_values().collect::<Vec<_>>(), [true, false, false, true]);
    }

    #[test]
    fn a_report_that_is_cut_anywhere_has_no_tests() {
        for length in 0..REPORT.len() {
            assert!(parse(&REPORT.as_bytes()[..length]).unwrap_or_default().is_empty(), "{length}");
        }
        assert!(parse("<a>".repeat(100_000).as_bytes()).is_err());
    }
}
