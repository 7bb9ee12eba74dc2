//! The files of a suite for Test-Comp, in version 1.1 of its format.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::VERSION;
use super::xml::Element;

pub struct Metadata<'a> {
    pub specification: &'a str,
    pub file: &'a Path,
    pub source: &'a [u8],
    /// Of a pointer.
    pub bits: u64,
    /// As ISO 8601 writes it.
    pub time: String,
}

impl Metadata<'_> {
    pub fn document(&self) -> String {
        let fields = [
            ("sourcecodelang", "C".to_owned()),
            ("producer", format!("chaski {VERSION}")),
            ("specification", self.specification.into()),
            ("programfile", self.file.display().to_string()),
            ("programhash", format!("{:x}", Sha256::digest(self.source))),
            ("entryfunction", "main".into()),
            ("architecture", format!("{}bit", self.bits)),
            ("creationtime", self.time.clone()),
        ];
        let fields = fields.map(|(name, text)| Element::new(name).text(text));
        document("test-metadata", |root| root.holding(fields))
    }
}

pub fn test_case(values: &[String], covers_error: bool) -> String {
    document("testcase", |root| {
        let root = if covers_error { root.with("coversError", true) } else { root };
        root.holding(values.iter().map(|value| Element::new("input").text(value)))
    })
}

/// The validator knows a file by its second line.
fn document(name: &'static str, fill: impl FnOnce(Element) -> Element) -> String {
    let kind = format!(
        "\n<!DOCTYPE {name} PUBLIC \"+//IDN sosy-lab.org//DTD test-format {name} 1.1//EN\" \
         \"https://sosy-lab.org/test-format/{name}-1.1.dtd\">\n"
    );
    fill(Element::new(name)).document().replacen('\n', &kind, 1)
}
