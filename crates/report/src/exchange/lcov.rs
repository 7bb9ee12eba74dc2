//! The tracefile that `genhtml` reads, in the form that every version of lcov takes.

use std::path::Path;

use chaski_model::record::Results;

use super::coverage::{self, Branch, Count, File};
use crate::printable::printable;

/// Bytes, since a reader opens each source by the name that stands here, whatever its encoding.
pub fn lcov(results: &Results, root: &Path) -> Vec<u8> {
    let mut text = Vec::new();
    for file in coverage::files(results, root) {
        text.extend(b"TN:\nSF:");
        for chunk in file.name.as_os_str().as_encoded_bytes().utf8_chunks() {
            text.extend(printable(chunk.valid()).bytes().chain(chunk.invalid().iter().copied()));
        }
        text.extend(format!("\n{}\nend_of_record\n", records(&file).join("\n")).bytes());
    }
    text
}

fn records(file: &File) -> Vec<String> {
    let totals = |kind, Count { hit, all }| [format!("{kind}F:{all}"), format!("{kind}H:{hit}")];
    let calls = file.functions.iter().filter_map(|(name, it)| Some((it.call?, printable(name))));
    let mut calls = Vec::from_iter(calls);
    calls.sort();
    let mut records = Vec::from_iter(calls.iter().map(|((line, _), it)| format!("FN:{line},{it}")));
    records.extend(calls.iter().map(|((_, hit), it)| format!("FNDA:{},{it}", u8::from(*hit))));
    records.extend(totals("FN", Count::of(calls.iter().map(|((_, hit), _)| *hit))));
    for (at, line) in &file.lines {
        records.extend(line.branches.iter().map(|Branch { block, number, is_taken }| {
            let taken = if line.is_hit { u8::from(*is_taken).to_string() } else { "-".into() };
            format!("BRDA:{at},{block},{number},{taken}")
        }));
    }
    records.extend(totals("BR", Count::branches(file.lines.values())));
    records.extend(file.lines.iter().map(|(at, it)| format!("DA:{at},{}", u8::from(it.is_hit))));
    records.extend(totals("L", Count::lines(file.lines.values())));
    records
}
