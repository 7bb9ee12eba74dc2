//! Cuts out the assembly and the builtins that clang rejects, since they are another processor's.
//!
//! A statement is cut where it is written, which may be in a macro. Marks trace it into the
//! preprocessed text, and clang's errors there tell which statements to cut. One kind of error
//! hides the next, so that is repeated until there is nothing more to do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::overlay::{self, Edit, Overlay, Traced};
use super::statement::{self, Keywords, Statement};
use super::trial::{at_file_scope, errors, for_trial, is_statement};
use super::{ANSWER_PREFIX, Cut, builtins};
use crate::preprocessed::Preprocessed;
use crate::syntax::Span;
use crate::{Error, Source, Toolchain, clang, tokens};

/// A function that mentions this has assembly whose operands cannot be kept, and must be stubbed.
pub const UNREAD: &str = "chaski_asm_unread";

#[derive(Default)]
pub struct Foreign {
    pub overlay: Overlay,
    pub cuts: Vec<Cut>,
    /// The words of all that is cut, any of which may name a static function or variable.
    pub mentioned: BTreeSet<String>,
}

/// A statement in a file.
struct Site {
    file: usize,
    span: Span,
    treatment: Treatment,
    /// The start of its instructions, such as `mrs basepri`.
    words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    Kept,
    Emptied,
    Unread,
    /// It names the register of a variable that has an initialiser.
    Removed,
    /// It names the register of a variable that has none, and so holds what that register does.
    Initialised,
    AtFileScope,
}

struct File {
    name: PathBuf,
    path: PathBuf,
    text: Vec<u8>,
}

#[derive(Default)]
struct Finder {
    files: Vec<File>,
    sites: Vec<Site>,
    /// Each with the number of its arguments.
    builtins: BTreeMap<String, usize>,
    mentioned: BTreeSet<String>,
}

impl Foreign {
    /// What else is wrong with the source is left for its compilation to tell.
    pub fn find(toolchain: &Toolchain, source: &Source) -> Result<Self, Error> {
        let mut finder = Finder::new(source, &clang::preprocess(toolchain, source)?)?;
        while !finder.sites.is_empty() {
            let traced = finder.overlay(true).trace(toolchain, source)?;
            let outcome = clang::assemble(toolchain, source, &for_trial(&traced.text.text))?;
            if !finder.heed(&traced, &outcome.err().unwrap_or_default()) {
                break;
            }
        }
        Ok(Self {
            overlay: finder.overlay(false),
            cuts: finder.cuts(),
            mentioned: finder.mentioned,
        })
    }
}

impl Finder {
    fn new(source: &Source, output: &[u8]) -> Result<Self, Error> {
        let (text, keywords) = (Preprocessed::new(output, |_| false), Keywords::new(output));
        let mut this = Self { builtins: builtins::called(&text.text), ..Self::default() };
        let mut seen = BTreeSet::new();
        for name in text.project_files.iter().chain(&text.system_files) {
            let path = overlay::real_path(source, name).filter(|it| seen.insert(it.clone()));
            let Some(path) = path else { continue };
            let (file, text) = (this.files.len(), overlay::read(&path)?);
            this.sites.extend(keywords.statements(&text).into_iter().map(|it| Site {
                file,
                span: it.span,
                treatment: Treatment::Kept,
                words: Vec::new(),
            }));
            this.files.push(File { name: name.clone(), path, text });
        }
        Ok(this)
    }

    /// Treats each statement that clang objects to, and tells whether there was any.
    fn heed(&mut self, Traced { text, marks }: &Traced, message: &str) -> bool {
        let (text, errors) = (&text.text, errors(&text.text, message));
        // The assembler does not say where in the source a statement at file scope is.
        let has_nameless_error =
            message.lines().any(|it| it.starts_with("<inline asm>:") && it.contains(" error: "));
        let at_file_scope = at_file_scope(text);
        let is_foreign = !self.builtins.is_empty()
            || self.sites.iter().any(|it| it.treatment != Treatment::Kept);
        let mut treated = BTreeMap::new();
        for &(number, offset) in marks {
            let Some(keyword) = tokens::spans(&text[offset..]).next() else { continue };
            let start = offset + keyword.start;
            let is_assembly = statement::is_keyword(&text[start..offset + keyword.end]);
            let Some(expanded) = Statement::read(text, start).filter(|_| is_assembly) else {
                continue;
            };
            let (site, error) = (&self.sites[number], errors.range(expanded.span.clone()).next());
            let names_register =
                |problem: &str| problem.contains("register") && !expanded.has_operands();
            let treatment = match (site.treatment, error) {
                (Treatment::Kept, _) if has_nameless_error && at_file_scope.contains(&start) => {
                    Treatment::AtFileScope
                }
                (Treatment::Kept, Some((_, problem))) => match () {
                    () if names_register(problem) && !is_statement(text, start) => {
                        match tokens::tokens(&text[expanded.span.end..]).next() {
                            Some(b"=") => Treatment::Removed,
                            _ => Treatment::Initialised,
                        }
                    }
                    () if self.written(site).is_like(&expanded) => Treatment::Emptied,
                    () => Treatment::Unread,
                },
                // Every processor has this one, but it would stop the interpreter all the same.
                (Treatment::Kept, None) if is_foreign && expanded.words() == ["nop"] => {
                    if at_file_scope.contains(&start) || !self.written(site).is_like(&expanded) {
                        continue;
                    }
                    Treatment::Emptied
                }
                (Treatment::Emptied, Some(_)) => Treatment::Unread,
                _ => continue,
            };
            treated.entry(number).or_insert((treatment, expanded.words()));
        }
        // Where a macro is used twice, both uses are cut, though clang may have objected to one.
        for &(number, offset) in marks.iter().filter(|it| treated.contains_key(&it.0)) {
            let is_new = self.sites[number].treatment == Treatment::Kept;
            let Some(expanded) = Statement::read(text, offset).filter(|_| is_new) else { continue };
            let all = String::from_utf8_lossy(&text[expanded.span.clone()]);
            let words = all.split(|it: char| !it.is_alphanumeric() && it != '_');
            self.mentioned.extend(words.map(str::to_owned).chain(expanded.words()));
        }
        for (number, (treatment, words)) in &treated {
            let site = &mut self.sites[*number];
            if site.treatment == Treatment::Kept {
                site.words = words.iter().take(2).cloned().collect();
            }
            site.treatment = *treatment;
        }
        !treated.is_empty()
    }

    fn written(&self, site: &Site) -> Statement<'_> {
        Statement::read(&self.files[site.file].text, site.span.start).expect("it was read before")
    }

    /// The stub of each output. Statements that read one register share theirs.
    fn answers(&self, site: &Site) -> Vec<String> {
        let count = match site.treatment {
            Treatment::Emptied => self.written(site).outputs(),
            other => usize::from(other == Treatment::Initialised),
        };
        let first = format!("{ANSWER_PREFIX}{}", site.words.join("_"));
        let others = (2..=count).map(|number| format!("{first}_{number}"));
        [first.clone()].into_iter().chain(others).take(count).collect()
    }

    fn overlay(&self, is_marked: bool) -> Overlay {
        let mut edits: BTreeMap<usize, Vec<Edit>> = BTreeMap::new();
        let mut answers = BTreeSet::new();
        for (number, site) in self.sites.iter().enumerate() {
            let mark = is_marked.then(|| overlay::mark(site.span.start, number));
            let own = self.answers(site);
            let replacement = match site.treatment {
                Treatment::Kept => None,
                Treatment::Emptied => Some(self.written(site).emptied(&own)),
                Treatment::Unread => {
                    answers.insert(UNREAD.to_owned());
                    Some(format!("__asm__(\"\" : : \"X\"(sizeof {UNREAD}()))").into_bytes())
                }
                Treatment::Removed => Some(Vec::new()),
                Treatment::Initialised => {
                    let before = self.files[site.file].text[..site.span.start].trim_ascii_end();
                    let mut words = before.rsplit(|it| !it.is_ascii_alphanumeric() && *it != b'_');
                    let (name, call) = (words.next().unwrap_or_default(), format!("){}()", own[0]));
                    Some([b"= (__typeof__(", name, b")", call.as_bytes()].concat())
                }
                Treatment::AtFileScope => Some(b"__asm__(\"\")".to_vec()),
            };
            answers.extend(own);
            let remains = || overlay::remains(&self.files[site.file].text[site.span.clone()]);
            let cut = replacement.map(|code| (site.span.clone(), [code, remains()].concat()));
            for edit in mark.into_iter().chain(cut) {
                edits.entry(site.file).or_default().push(edit);
            }
        }
        let texts = edits.into_iter().map(|(file, edits)| {
            (self.files[file].path.clone(), overlay::edited(&self.files[file].text, edits))
        });
        let answers = answers.iter().map(|name| format!("unsigned long {name}(void);\n"));
        let builtins = self.builtins.iter().map(|(name, count)| builtins::stand_in(name, *count));
        Overlay { texts: texts.collect(), prelude: answers.chain(builtins).collect() }
    }

    fn cuts(&self) -> Vec<Cut> {
        let sites = self.sites.iter().filter(|site| site.treatment != Treatment::Kept);
        let statements = sites.map(|site| {
            let File { name, text, .. } = &self.files[site.file];
            let line = 1 + text[..site.span.start].iter().filter(|it| **it == b'\n').count();
            let effect = match (site.treatment, &self.answers(site)[..]) {
                (_, [answer]) => format!("gets its output from the stub `{answer}`"),
                (_, all @ [_, ..]) => {
                    format!("gets its outputs from the stubs `{}`", all.join("`, `"))
                }
                (Treatment::Unread, _) => "makes a stub of the function that holds it".to_owned(),
                _ => "does nothing".to_owned(),
            };
            Cut {
                owner: format!("{}:{line}", name.strip_prefix(".").unwrap_or(name).display()),
                text: format!("the assembly `{}` {effect}", site.words.join(" ")),
            }
        });
        let builtins = self.builtins.keys().map(|name| Cut {
            owner: name.clone(),
            text: format!("the builtin is replaced by the stub `{}`", builtins::answer(name)),
        });
        statements.chain(builtins).collect()
    }
}
