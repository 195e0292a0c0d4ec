//! Numbers as people read them.

use indicatif::{HumanBytes, HumanCount};
use scorestone::stats::Interval;

/// `1,200`.
pub fn grouped(number: u64) -> String {
    HumanCount(number).to_string()
}

/// `1 Attempt`, `1,200 Attempts`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

/// The [`count`] of each that is not 0.
pub(crate) fn counts(numbers: &[(u64, &str)]) -> Vec<String> {
    numbers.iter().filter(|(number, _)| *number > 0).map(|&(number, noun)| count(number, noun)).collect()
}

/// `1.50 MiB`.
pub fn bytes(size: u64) -> String {
    HumanBytes(size).to_string()
}

/// `value` as `show` writes it, or a dash.
pub fn or_dash<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".into(), show)
}

/// `42.0%`. Only none and all show as 0.0% and 100.0%.
pub(crate) fn percent(share: f64) -> String {
    let percent = if share > 0.0 && share < 1.0 { (share * 100.0).clamp(0.1, 99.9) } else { share * 100.0 };
    format!("{percent:.1}%")
}

/// `31.9-52.6%`.
pub(crate) fn percent_interval([low, high]: Interval) -> String {
    format!("{:.1}-{:.1}%", low * 100.0, high * 100.0)
}

/// A reward or a score of any size, in few columns.
pub fn figure(value: f64) -> String {
    match value.abs() {
        1e7.. => format!("{value:.2e}"),
        1e3.. => format!("{value:.1}"),
        _ => format!("{:.3}", value + 0.0),
    }
}

/// As [`figure`], but what is small and not 0 keeps two digits.
pub(crate) fn significant(value: f64) -> String {
    if value != 0.0 && value.abs() < 0.001 { format!("{value:.1e}") } else { figure(value) }
}

/// `+0.120`. What rounds to nothing has no sign.
pub(crate) fn signed(value: f64) -> String {
    let size = figure(value.abs());
    let sign = if value < 0.0 { '-' } else { '+' };
    if size == figure(0.0) { size } else { format!("{sign}{size}") }
}

pub(crate) fn signed_interval([low, high]: Interval) -> String {
    format!("{} to {}", signed(low), signed(high))
}

/// `$4.10`, and two significant digits for less than ten cents.
pub fn dollars(usd: f64) -> String {
    format!("${usd:.*}", dollar_decimals(usd))
}

/// As [`dollars`], rounded down so that "at least" stays true.
pub fn dollars_down(usd: f64) -> String {
    let scale = 10_f64.powi(dollar_decimals(usd) as i32);
    dollars((usd * scale + 1e-6).floor() / scale)
}

fn dollar_decimals(usd: f64) -> usize {
    if usd > 0.0 { (1.0 - usd.log10().floor()).clamp(2.0, 9.0) as usize } else { 2 }
}

pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// A moment in the local time zone, to the second.
pub fn time(microseconds: i64) -> String {
    let local = |moment: jiff::Timestamp| moment.to_zoned_datetime(jiff::tz::TimeZone::system());
    jiff::Timestamp::from_microsecond(microseconds)
        .map_or_else(|_| "out of range".into(), |moment| local(moment).strftime("%F %T").to_string())
}
