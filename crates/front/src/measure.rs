//! Puts probes into a translation unit of the user's own build, for each of its source files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use chaski_model::IndexVec;
use chaski_model::objective::LabelId;
use chaski_model::outline::Outline;
use chaski_model::unit::{FunctionId, Unit};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::criteria::{Event, Probe};
use crate::libclang::Parsed;
use crate::objectives::Objectives;
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::rewrite::Rewrite;
use crate::syntax::{Body, Tree};
use crate::unit::{self, Declarations, TypeTable};
use crate::{Criteria, Error, Source, Toolchain, clang, cxx, outline, probes, reading, tokens};

/// A translation unit with probes. Those of all its files are numbered together, from 0.
pub struct Measured {
    /// The files that define a function.
    pub files: Vec<MeasuredFile>,
    pub probe_count: usize,
    /// Of the preprocessed text.
    pub fingerprint: String,
    text: Vec<u8>,
    rewrite: Rewrite,
}

pub struct MeasuredFile {
    /// Its source is a canonical path, and its functions are those that the file defines.
    pub unit: Unit,
    /// For each function, the probe that fires when it is entered.
    pub entries: IndexVec<FunctionId, usize>,
    /// The probe of label 0. The others follow in order.
    pub first_label: usize,
}

/// What all the files of a translation unit have in common.
struct Translation<'a> {
    source: &'a Source,
    parsed: &'a Parsed,
    written: &'a Parsed,
    criteria: &'a Criteria,
}

/// Measures the source, the sources that it includes, and those of `headers`, which are
/// canonical paths. Each gets the objectives that it would have as a unit of its own.
pub fn measure(
    toolchain: &Toolchain,
    source: &Source,
    headers: &[PathBuf],
    criteria: &Criteria,
) -> Result<Measured, Error> {
    let real = |name: &Path| source.directory.join(name).canonicalize().ok();
    reading::on_deep_stack(|| {
        let output = clang::preprocess(toolchain, source)?;
        let whole = Preprocessed::new(&output, |_| false);
        if !["__x86_64__", "__LP64__", "__linux__"].iter().all(|it| whole.macros.is_defined(it)) {
            let problem = "the target is not x86-64 Linux".to_owned();
            return Err(Error::Unsupported { path: source.path.clone(), problem });
        }
        let flags = source.preprocessed_flags();
        let parsed = Parsed::text(toolchain, &source.directory, &flags, &whole.text);
        let original = Parsed::file(toolchain, &source.directory, &source.arguments());
        let (parsed, original) =
            parsed.zip(original).ok_or_else(|| reading::unparsed(toolchain, source))?;
        let translation = Translation { source, parsed: &parsed, written: &original, criteria };

        let mut paths: BTreeSet<_> = whole.project_files.iter().filter_map(|it| real(it)).collect();
        let is_source = |path: &Path| {
            path.extension().is_some_and(|it| it == "c")
                || Source::is_cxx_path(path) && !Source::is_header_path(path)
        };
        paths.retain(|path| is_source(path) || headers.contains(path));
        paths.extend(real(&source.path));
        let mut measured = Measured {
            files: Vec::new(),
            probe_count: 0,
            fingerprint: format!("{:032x}", xxh3_128(&whole.text)),
            rewrite: Rewrite::new(&whole),
            text: whole.text,
        };
        for path in &paths {
            let mut text = Preprocessed::new(&output, |name| real(name).as_ref() == Some(path));
            text.labels = crate::labels::find(toolchain, source, path, criteria, &text, &parsed)?;
            if let Some(mut file) = translation.probe(path, &text, &mut measured) {
                let others = paths.iter().filter(|other| *other != path);
                restore_names(&mut file.unit, others.filter_map(|other| fs::read(other).ok()));
                measured.files.push(file);
            }
        }
        Ok(measured)
    })
}

impl Measured {
    /// The preprocessed text, with `runtime` at its start. `fire` gives the expression that stands
    /// for the probe of a number. Macros would not do: new clangs expand none in such a text.
    pub fn into_text(self, runtime: &str, fire: fn(&str) -> String) -> Vec<u8> {
        let runtime = &if self.rewrite.is_cxx {
            format!("extern \"C\" {{\n{runtime}\n}}\n")
        } else {
            runtime.to_owned()
        };
        let text = self.rewrite.apply(&self.text, "");
        let first_line = text.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let mut result = [&text[..first_line], runtime.as_bytes()].concat();
        let (mut copied, mut depth) = (first_line, 0);
        // For each probe that is still open, the depth outside it and the text that closes it.
        let mut open: Vec<(i32, String)> = Vec::new();
        let mut spans = tokens::spans(&text);
        while let Some(mut span) = spans.next() {
            let replacement = match &text[span.clone()] {
                name @ (b"__chaski_hit" | b"__chaski_label") => {
                    let Some((number, after)) = spans.nth(1).zip(spans.next()) else { break };
                    let store = fire(&String::from_utf8_lossy(&text[number]));
                    span.end = after.end;
                    if name == b"__chaski_hit" {
                        format!("((void)({store}))")
                    } else {
                        open.push((depth, format!(")?(void)({store}):(void)0)")));
                        depth += 1;
                        "((".to_owned()
                    }
                }
                token => {
                    depth += tokens::nesting(token[0]);
                    match open.pop_if(|(outside, _)| *outside == depth) {
                        Some((_, closing)) => closing,
                        None => continue,
                    }
                }
            };
            result.extend(&text[copied..span.start]);
            result.extend(replacement.as_bytes());
            copied = span.end;
        }
        result.extend(&text[copied..]);
        result
    }
}

impl Translation<'_> {
    /// `text` has the file at `path` as its unit.
    fn probe(&self, path: &Path, text: &Preprocessed, all: &mut Measured) -> Option<MeasuredFile> {
        let Self { source, parsed, written, criteria } = *self;
        let definitions = unit::measured_functions(parsed, text);
        if definitions.is_empty() {
            return None;
        }
        let original = &Original::new(written, path, text.is_cxx());
        let declared =
            if text.is_cxx() { Vec::new() } else { Declarations::read(parsed, text).functions };
        let entities: FxHashMap<_, _> = declared.iter().map(|it| (&it.name, it)).collect();
        let mut types = TypeTable::new(text);
        let (byte, character) = (types.byte(), types.character());
        let mut objectives = Objectives::new(text, original);
        let (mut functions, mut entries) = (IndexVec::new(), IndexVec::new());
        let first_label = all.probe_count + definitions.len();
        for (spare, definition) in (all.probe_count..).zip(definitions) {
            let id = functions.push(match entities.get(&definition.name) {
                Some(entity) => unit::function(entity, text, original, &mut types),
                None => cxx::uncalled_function(&definition, text, original, &mut types),
            });
            let body = Body::read(text, definition.cursor, original.function(&definition.name));
            let mut labels = objectives.add(id, &functions[id], &body, criteria);
            labels.values_mut().for_each(|label| *label += first_label);
            let entry = labels.entry(Probe { node: Tree::BODY, event: Event::Entered });
            entries.push(entry.or_insert(LabelId::new(spare)).index());
            probes::insert(&labels, &body.tree, &text.text, &mut all.rewrite);
        }
        all.probe_count = first_label + objectives.labels.len();
        let own = Source { path: path.into(), ..source.clone() };
        let unit = Unit {
            caveats: Default::default(),
            outline: outline::outline(&own, text, parsed, original),
            source: own.path,
            dialect: unit::dialect(&text.macros),
            types: types.finish(),
            byte,
            character,
            functions,
            globals: IndexVec::new(),
            labels: objectives.labels,
            objectives: objectives.all,
            constant_conditions: objectives.constant_conditions,
            adapters: Default::default(),
            hints: Default::default(),
            names: Default::default(),
            cxx: None,
        };
        Some(MeasuredFile { unit, entries, first_label })
    }
}

/// Undoes what `#define main app_main`, in one of the `includers`, has done to names and ids.
fn restore_names(unit: &mut Unit, includers: impl Iterator<Item = Vec<u8>>) {
    let own = fs::read(&unit.source).unwrap_or_default();
    let is_written = |word: &[u8]| tokens::tokens(&own).any(|token| token == word);
    let lossy = |word| String::from_utf8_lossy(word).into_owned();
    let includers = Vec::from_iter(includers);
    let mut written = BTreeMap::new();
    for line in includers.iter().flat_map(|text| text.split(|byte| *byte == b'\n')) {
        let Some(directive) = line.trim_ascii().strip_prefix(b"#") else { continue };
        if let [b"define", old, new, ..] = Vec::from_iter(tokens::tokens(directive))[..]
            && unit.function_named(&lossy(new)).is_some()
            && is_written(old)
            && !is_written(new)
        {
            written.insert(lossy(new), lossy(old));
        }
    }
    let restored = |name: &String| written.get(name).unwrap_or(name).clone();
    for objective in &mut unit.objectives {
        let name = &unit.functions[objective.function].name;
        objective.id.replace_range(..name.len(), &restored(name));
        if objective.subject == *name && objective.text.starts_with(name) {
            objective.text.replace_range(..name.len(), &restored(name));
        }
    }
    unit.functions.iter_mut().for_each(|function| function.name = restored(&function.name));
    unit.constant_conditions.iter_mut().for_each(|it| it.function = restored(&it.function));
    for (name, mut function) in std::mem::take(&mut unit.outline.functions) {
        function.callees = function.callees.iter().map(restored).collect();
        unit.outline.functions.insert(restored(&name), function);
    }
}

/// A file that is no longer as it was when `outline` was made of `source`, a canonical path.
pub fn changed_file(source: &Path, outline: &Outline) -> Option<PathBuf> {
    outline.files.iter().find_map(|(way, hash)| {
        let path = source.parent()?.join(way).canonicalize().ok()?;
        (xxh3_64(&fs::read(&path).ok()?) != *hash).then_some(path)
    })
}
