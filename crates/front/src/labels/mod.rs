//! The user's own predicates: labels in the source, and labels and partitions in the configuration.
//!
//! The program's text stays as it is, so no other criterion sees them. A copy of the source, with a
//! mark for each, is preprocessed to learn where they fall and what their macros expand to. A copy of
//! the preprocessed text, with each in its place, is parsed to check them and to make them safe.

mod checked;
mod configured;
mod place;
mod safe;
mod written;

use std::path::Path;

use chaski_model::objective::Location;
pub use configured::{Configured, Purpose};
pub(crate) use place::Place;

use crate::libclang::Parsed;
use crate::preprocessed::Preprocessed;
use crate::syntax::{Body, Span};
use crate::unit::measured_functions;
use crate::{Criteria, Error, Source, Toolchain, clang, tokens};

const BEGIN: &str = "__chaski_begin";
const END: &str = "__chaski_end";

/// A predicate at its place in the preprocessed text.
#[derive(Clone, Debug)]
pub(crate) struct UserLabel {
    pub role: Role,
    pub place: Place,
    /// The predicate as the user knows it.
    pub wording: String,
    pub line: u32,
    pub column: u32,
    /// An `int` expression, 0 or 1, that is always defined and changes nothing.
    pub code: String,
    /// Changes with its meaning: the predicate without macros, and the tokens that follow its place.
    pub identity: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// With its name as it is shown, which may be empty.
    Label(String),
    /// One class of the parameter in this position.
    Class(usize),
    /// The parameter in this position has no classes.
    NoClasses(usize),
}

/// A predicate at its place in the source.
struct Request {
    role: Role,
    /// On one line, with balanced brackets.
    predicate: String,
    offset: usize,
    /// Where it is written, if that is not at `offset`.
    origin: Option<Location>,
    /// It looks like a call, and so may be the declaration of what is called.
    is_call: bool,
    is_in_macro: bool,
}

/// The unit's source as it was written.
struct Written<'a> {
    /// As clang names it.
    path: &'a Path,
    bytes: &'a [u8],
}

/// Where a request falls in the preprocessed text. One in a macro does so at each use.
struct Site<'a> {
    request: &'a Request,
    /// From the end of one token to the start of the next.
    gap: Span,
    expanded: String,
}

/// Those that `criteria` have a use for, in the order of the text. `unit` is a canonical path.
pub(crate) fn find(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Path,
    criteria: &Criteria,
    text: &Preprocessed,
    parsed: &Parsed,
) -> Result<Vec<UserLabel>, Error> {
    let configured = criteria.configured();
    if !criteria.takes_labels() && configured.is_empty() {
        return Ok(Vec::new());
    }
    let bytes = read(file.remapped(unit))?;
    let is_unit = file.locate().is_ok_and(|real| real == unit);
    let source = Written { path: if is_unit { &file.path } else { unit }, bytes: &bytes };
    let mut requests = configured::requests(toolchain, file, unit, &source, &configured)?;
    if criteria.takes_labels() {
        requests.extend(written::requests(&source)?);
    }
    if requests.is_empty() {
        return Ok(Vec::new());
    }
    requests.sort_by_key(|request| request.offset);
    let marked = preprocess_marked(toolchain, file, unit, &source, &requests)?;
    let sites = locate(&marked, &text.text, &requests).ok_or_else(|| Error::Unsupported {
        path: source.path.into(),
        problem: "its labels cannot be traced; give each a line of its own".to_owned(),
    })?;
    let placed = place_all(sites, &source, text, parsed)?;
    let codes = checked::codes(toolchain, file, text, &placed)
        .map_err(|(at, problem)| source.refuse(placed[at].0.request, &problem))?;
    let labels = placed.into_iter().zip(codes).map(|((site, place), code)| {
        let Site { request, gap, expanded } = site;
        let Location { line, column, .. } = source.location(request.offset);
        let (wording, line, column) = match request.is_in_macro {
            true => (expanded.clone(), text.line_number(gap.end), 0),
            false => (request.predicate.clone(), line, column),
        };
        let following = tokens::tokens(&text.text[gap.end..]).take_while(|it| *it != b"(").take(4);
        let following = String::from_utf8_lossy(&Vec::from_iter(following).concat()).into_owned();
        let identity = expanded + if matches!(place, Place::Entry(_)) { "" } else { &following };
        UserLabel { role: request.role.clone(), place, wording, line, column, code, identity }
    });
    Ok(labels.collect())
}

/// A predicate whose place is known already.
pub(crate) struct Condition<'a> {
    pub predicate: &'a str,
    pub place: Place,
    /// In the source, ahead of a token. Its macros mean what they do there.
    pub offset: usize,
}

/// Its safe form, as [`UserLabel::code`], or what is wrong with it.
pub(crate) fn condition_code(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Path,
    text: &Preprocessed,
    Condition { predicate, place, offset }: Condition,
) -> Result<Result<String, String>, Error> {
    let predicate = match checked::one_line(predicate) {
        Ok(predicate) => predicate,
        Err(problem) => return Ok(Err(problem)),
    };
    let source = Written { path: unit, bytes: &read(file.remapped(unit))? };
    let (role, offset) = (Role::Label(String::new()), offset.min(source.bytes.len()));
    let requests =
        [Request { role, predicate, offset, origin: None, is_call: false, is_in_macro: false }];
    let marked = preprocess_marked(toolchain, file, unit, &source, &requests)?;
    let code = match locate(&marked, &text.text, &requests).and_then(|mut sites| sites.pop()) {
        Some(site) => checked::codes(toolchain, file, text, &[(site, place)])
            .map(|codes| codes.concat())
            .map_err(|(_, problem)| problem),
        None => Err("cannot be traced through the macros around it".to_owned()),
    };
    Ok(code.map_err(|problem| format!("the condition `{}` {problem}", requests[0].predicate)))
}

/// With a line feed for each lone carriage return, which clang takes as one.
fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes =
        std::fs::read(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
    let is_lone_return = |at: usize| bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    Ok((0..bytes.len()).map(|at| if is_lone_return(at) { b'\n' } else { bytes[at] }).collect())
}

impl Written<'_> {
    fn location(&self, offset: usize) -> Location {
        let mut lines = self.bytes[..offset].rsplit(|byte| *byte == b'\n');
        let before = String::from_utf8_lossy(lines.next().unwrap_or_default());
        let column = before.trim_start_matches('\u{feff}').chars().count() as u32 + 1;
        Location { file: self.path.into(), line: lines.count() as u32 + 1, column }
    }

    fn refuse(&self, request: &Request, problem: &str) -> Error {
        let location = request.origin.clone().unwrap_or_else(|| self.location(request.offset));
        let noun = if matches!(request.role, Role::Label(_)) { "label" } else { "class" };
        Error::Label { location, problem: format!("the {noun} `{}` {problem}", request.predicate) }
    }
}

/// No mark has a line break, so `__LINE__` keeps its values.
fn preprocess_marked(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Path,
    source: &Written,
    requests: &[Request],
) -> Result<Vec<u8>, Error> {
    let (mut marked, mut copied) = (Vec::new(), 0);
    for (number, Request { predicate, offset, .. }) in requests.iter().enumerate() {
        marked.extend(&source.bytes[copied..*offset]);
        marked.extend(format!(" {BEGIN} {number} ({predicate}) {END} ").bytes());
        copied = *offset;
    }
    marked.extend(&source.bytes[copied..]);
    if unit.as_os_str().as_encoded_bytes().contains(&b';') {
        let problem = "a file with labels cannot have a semicolon in its path".to_owned();
        return Err(Error::Unsupported { path: unit.into(), problem });
    }
    let saved = clang::save(&marked)?;
    let pair = [unit.as_os_str(), saved.path().as_os_str()].join(";".as_ref());
    let mut file = file.clone();
    file.flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair]);
    clang::preprocess(toolchain, &file)
}

/// None if the texts differ in more than the marks.
fn locate<'a>(marked: &[u8], plain: &[u8], requests: &'a [Request]) -> Option<Vec<Site<'a>>> {
    let (mut of_marked, mut of_plain) = (tokens::spans(marked), tokens::spans(plain).peekable());
    let (mut sites, mut end) = (Vec::new(), 0);
    while let Some(token) = of_marked.next() {
        if marked[token] != *BEGIN.as_bytes() {
            end = of_plain.next()?.end;
            continue;
        }
        let number: usize = str::from_utf8(&marked[of_marked.next()?]).ok()?.parse().ok()?;
        let inside = of_marked.by_ref().take_while(|it| marked[it.clone()] != *END.as_bytes());
        let [opening, .., closing] = &Vec::from_iter(inside)[..] else { return None };
        sites.push(Site {
            request: requests.get(number)?,
            gap: end..of_plain.peek().map_or(plain.len(), |next| next.start),
            expanded: tokens::normalise(&marked[opening.end..closing.start]),
        });
    }
    of_plain.next().is_none().then_some(sites)
}

fn place_all<'a>(
    sites: Vec<Site<'a>>,
    source: &Written,
    text: &Preprocessed,
    parsed: &Parsed,
) -> Result<Vec<(Site<'a>, Place)>, Error> {
    let functions = measured_functions(parsed, text);
    let mut trees = rustc_hash::FxHashMap::default();
    let mut placed = Vec::new();
    for site in sites {
        let holder = functions.iter().rposition(|it| it.cursor.span().contains(&site.gap.start));
        let tree = holder.map(|at| {
            &*trees.entry(at).or_insert_with(|| Body::read(text, functions[at].cursor, None).tree)
        });
        let tree = tree.filter(|tree| Place::is_within(tree, &site.gap));
        match tree.map(|tree| Place::find(tree, &text.text, &site.gap)) {
            Some(Some(place)) => placed.push((site, place)),
            None if site.request.is_call => {}
            None => return Err(source.refuse(site.request, "is outside any function's body")),
            Some(None) => {
                let problem = "is where no statement can stand; put it between two statements";
                return Err(source.refuse(site.request, problem));
            }
        }
    }
    Ok(placed)
}
