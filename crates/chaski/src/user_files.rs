//! What an explanation needs from the user's files: source lines, and who defines a function.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use chaski_model::objective::Location;
use chaski_model::record::UnitRecord;
use chaski_report::explain::Project;

use crate::compiler::source_line;
use crate::layout::real_path;

pub(crate) struct Files {
    out: PathBuf,
    /// By the key of a unit.
    is_unchanged: RefCell<BTreeMap<PathBuf, bool>>,
    /// By the key of a unit, and the name of a function.
    definers: RefCell<BTreeMap<(PathBuf, String), Option<String>>>,
}

impl Files {
    pub fn new(out: PathBuf) -> Self {
        Self { out, is_unchanged: RefCell::default(), definers: RefCell::default() }
    }

    /// A unit's own source is found from the output folder, so from any working folder.
    pub fn path(&self, unit: &UnitRecord, file: &Path) -> PathBuf {
        match file == unit.provenance.source {
            true => real_path(&self.out.join(&unit.provenance.key)),
            false => real_path(file),
        }
    }

    /// Looks beside the unit, and spells the file as the unit was spelt.
    fn find_definer(&self, unit: &UnitRecord, function: &str) -> Option<String> {
        let source = self.path(unit, &unit.provenance.source);
        let is_in_use = |path: &Path| {
            *path == source
                || unit.provenance.linked.iter().any(|it| it.file_name() == path.file_name())
        };
        let paths =
            fs::read_dir(source.parent()?).ok()?.filter_map(|entry| Some(entry.ok()?.path()));
        let sources = paths.filter(|it| {
            it.extension().is_some_and(|it| it == "c") && it.is_file() && !is_in_use(it)
        });
        let definers = sources.filter(|it| {
            fs::read(it).is_ok_and(|text| defines(&String::from_utf8_lossy(&text), function))
        });
        // Of several, such as a driver and its mock, only the user knows which is meant.
        let [definer] = &Vec::from_iter(definers)[..] else { return None };
        unit.provenance
            .source
            .with_file_name(definer.file_name()?)
            .into_os_string()
            .into_string()
            .ok()
    }
}

impl Project for Files {
    fn line(&self, unit: &UnitRecord, file: &Path, line: u32) -> Option<Vec<u8>> {
        let is_unchanged = *self
            .is_unchanged
            .borrow_mut()
            .entry(unit.provenance.key.clone())
            .or_insert_with(|| {
                chaski_front::changed_file(&self.path(unit, &unit.provenance.source), &unit.outline)
                    .is_none()
            });
        is_unchanged
            .then(|| source_line(&Location { file: self.path(unit, file), line, column: 0 }))?
    }

    fn definer(&self, unit: &UnitRecord, function: &str) -> Option<String> {
        let key = (unit.provenance.key.clone(), function.to_owned());
        self.definers
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| self.find_definer(unit, function))
            .clone()
    }
}

/// Whether a line that is not indented or `static` names the function, with parameters and then a
/// body. Parsing every neighbour would need its flags.
fn defines(text: &str, function: &str) -> bool {
    text.match_indices(function).any(|(start, _)| {
        let lead = text[..start].rsplit('\n').next().unwrap_or_default();
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let is_declarator = !lead.starts_with(char::is_whitespace)
            && !lead.ends_with(is_word)
            && lead.chars().all(|it| is_word(it) || " \t*\u{feff}".contains(it))
            && !lead.split_whitespace().any(|word| word == "static");
        let rest = text[start + function.len()..].trim_start();
        is_declarator
            && rest.starts_with('(')
            && rest.chars().find(|it| ";{".contains(*it)) == Some('{')
    })
}

#[cfg(test)]
mod tests {
    use super::defines;

    #[test]
    fn a_definition_is_told_from_other_mentions() {
        for text in [
            "int f(void) {}",
            "char *\r\nf (int (*g)(int))\r\n{}",
            "int f(void);\nint *f(void)\n{}",
        ] {
            assert!(defines(text, "f"), "{text}");
        }
        for text in [
            "int f(void);",
            "static int f(void) {}",
            "int of(void) {}",
            "int fo(void) {}",
            "  if (f()) {}",
            "/* f() */ {",
        ] {
            assert!(!defines(text, "f"), "{text}");
        }
    }
}
