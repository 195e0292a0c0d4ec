//! DeepEval: a saved test run.

use std::path::Path;

use scorestone::record::Fault;
use scorestone::{Digest, NewAttachment};

use super::described::{Description, Figure, Header, Listing, Paths, Plan, Rows, Subject, Trial};
use crate::base::{
    Better, Claim, FileScanner, Format, Json, Object, Out, Probe, Setup, Unreadable, excerpt, has_keys,
    head_of, leading_bits, within,
};

const TOOL: &str = "DeepEval";

/// The key that `.latest_test_run.json` has the run under.
const WRAPPER: &str = "testRunData";
const CASES: [&str; 2] = ["testCases", "conversationalTestCases"];
const OF_RUN: &[&str] = &[
    "testFile",
    "identifier",
    "hyperparameters",
    "datasetAlias",
    "runDuration",
    "testPassed",
    "testFailed",
    "metricsScores",
];

pub(super) const FORMAT: Format = Format {
    name: TOOL,
    numbers_are_positions: false,
    is_table_too: true,
    claims_folder: |_| false,
    claims_file,
    read: |path, source| DESCRIPTION.read(path, source),
};

const DESCRIPTION: Description = Description {
    open,
    task,
    repetition: None,
    paths: Paths {
        identity: &["actualOutput", "runDuration"],
        passed: &["success"],
        messages: &[("input", "user"), ("actualOutput", "assistant"), ("turns", "user")],
        input_tokens: &["inputTokenCount"],
        output_tokens: &["outputTokenCount"],
        cost: &["tokenCost"],
        seconds: &["completionTime"],
        metadata: &["metadata", "additionalMetadata", "tags"],
        ..Paths::NONE
    },
    particular,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    let signs: &[&[&str]] = &[
        &["testCases/name", "testCases/input", "testCases/actualOutput"],
        &["testCases/metricsData"],
        &["testCases", "conversationalTestCases"],
        &["testRunData/testCases"],
    ];
    Claim::source_if(has_keys(file.head, signs))
}

fn open(path: &Path) -> Result<(Header, Listing), Unreadable> {
    let wrapper = if has_keys(&head_of(path), &[&[WRAPPER]]) { vec![WRAPPER] } else { Vec::new() };
    let mut run = Vec::new();
    within(&mut FileScanner::open(path)?, &wrapper, &mut |json| {
        json.fields_among(OF_RUN).map(|fields| run = fields)
    })?;
    let run = Object::parse(&run)?;

    let settings = run.get("hyperparameters");
    let model = settings
        .object()
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case("model"))
        .and_then(|(_, it)| it.name());
    let mut setup = Setup::default();
    setup.set_all("", settings, &["model", "Model"]);
    let name = model.clone().or(run.get("identifier").name()).or(run.get("testFile").name());
    let subject = Subject::new(TOOL, name.as_deref().unwrap_or("application"), model, &setup);
    // A run has no id and no date, but no two take equally long.
    let key = Digest::of([run.get("runDuration").canonical(), name.unwrap_or_default()]);
    let counts = run.get("testPassed").number().zip(run.get("testFailed").number());
    let header = Header {
        benchmark: run.get("datasetAlias").name().map(Into::into),
        scorers: run.get("metricsScores").items().filter_map(|metric| metric.get("metric").name()).collect(),
        figure: counts
            .map(|(passed, failed)| Figure { metric: "pass rate", value: passed / (passed + failed) }),
        ..Header::new(TOOL, "success", key, subject)
    };
    let rows = CASES.map(|cases| Rows::Array(path.into(), [&wrapper[..], &[cases]].concat()));
    Ok((header, Listing::of(rows, Plan::default())))
}

/// A name can be a mere position, or serve many cases, so what the case asks is always a part of it.
fn task(row: &Object<'_>) -> Option<String> {
    let turns = row.get("turns").or(row.get("messages")).or(row.get("testCases"));
    let opening = turns.items().next().map_or(Json::NULL, |turn| turn.get("content").or(turn.get("input")));
    let question = row.get("input").or(row.get("scenario")).or(opening);
    let expected = row.get("expectedOutput").or(row.get("expectedOutcome"));
    let digest = Digest::of([question, expected, row.get("context")].map(Json::canonical));
    let is_position = |name: &String| {
        name.trim_start_matches("conversational_")
            .strip_prefix("test_case_")
            .is_some_and(|rest| rest.parse::<u64>().is_ok() || rest == "None")
    };
    let name = row
        .get("name")
        .name()
        .filter(|name| !is_position(name))
        .or_else(|| question.string().map(Into::into))?;
    Some(format!("{} #{:08x}", excerpt(&name, 60), leading_bits(digest, 32)).trim_start().into())
}

fn particular(row: &Object<'_>, header: &Header, trial: &mut Trial, out: &mut Out<'_>) {
    let chosen = header.other_scorer(out);
    let mut reasons = String::new();
    let mut errors = String::new();
    for metric in row.get("metricsData").or(row.get("metricsMetadata")).items().map(Json::object) {
        let name = metric.get("name").or(metric.get("metric")).text();
        if let Some(error) = metric.get("error").name() {
            errors += &format!("{name}: {error}\n");
            let decides = chosen.map_or(metric.get("flaky").flag() != Some(true), |chosen| chosen == name);
            trial.fault = trial.fault.or(decides.then_some(Fault::Verifier));
            continue;
        }
        let passed = metric.get("success").flag();
        trial.score(&name, metric.get("score"));
        passed.into_iter().for_each(|passed| trial.check(&*name, passed));
        reasons.extend(metric.get("reason").name().map(|reason| format!("{name}: {reason}\n")));
        // Some metrics pass below their threshold.
        let distance = metric
            .get("score")
            .number()
            .zip(metric.get("threshold").number())
            .map(|(score, mark)| score - mark);
        if let Some((passed, distance)) =
            passed.zip(distance).filter(|(_, distance)| chosen == Some(&name) && *distance != 0.0)
        {
            trial.better = if passed == (distance > 0.0) { Better::Higher } else { Better::Lower };
        }
    }
    trial.error = Some(errors).filter(|errors| !errors.is_empty());
    if !reasons.is_empty() {
        trial.attachments.push(NewAttachment::bytes("verifier/reasons.txt", reasons));
    }
    if row.get("evaluationCost").number() > Some(0.0) {
        out.left_behind("the cost of DeepEval's metrics, which only the source records have");
    }
}
