//! The report as one page that needs nothing else. Its script draws all of it from embedded JSON.

mod bundle;
mod data;
mod files;
mod truth;

use base64::Engine;
use chaski_model::record::Results;
use sha2::{Digest, Sha256};

pub use files::{Reader, SourceFile, Unavailable};

use crate::printable::steers_terminal;

/// `notes` stand at the top of the summary.
pub fn page(results: &Results, notes: &[String], read: Reader) -> String {
    let data = data::Data::new(results, notes, files::Files::new(read));
    let json = serde_json::to_string(&data).expect("every map in the data has strings for keys");
    let (style, script) = (bundle::style(), bundle::script());
    format!(
        include_str!("page.html"),
        style_hash = hash(&style),
        script_hash = hash(&script),
        style = style,
        script = script,
        data = inert(&json),
    )
}

/// As a Content-Security-Policy names what may run.
fn hash(text: &str) -> String {
    format!("sha256-{}", base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text)))
}

/// The same JSON with nothing that can end its element, or steer the terminal that it is printed
/// on. Such characters can only be inside strings.
fn inert(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if character == '<' || steers_terminal(character) {
            safe += &format!("\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe
}
