//! The macros of a unit, from the `#define` and `#undef` lines that clang leaves in its output.

use chaski_model::types::Home;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tokens::{self, is_identifier};

#[derive(Clone, Default)]
pub struct Macros {
    by_name: FxHashMap<Vec<u8>, Macro>,
}

#[derive(Clone)]
struct Macro {
    /// What follows the name, unless the macro ends up undefined.
    body: Option<Vec<u8>>,
    /// Where in the preprocessed text it last lost a meaning that it had.
    changed_at: usize,
    is_of_project: bool,
}

impl Macros {
    /// Takes note of a line at `offset`, if it defines or undefines a macro.
    pub fn read(&mut self, line: &[u8], offset: usize, home: Home) -> bool {
        let defined = line.strip_prefix(b"#define ");
        let Some(rest) = defined.or(line.strip_prefix(b"#undef ")) else { return false };
        let (name, body) = rest.split_at(tokens::spans(rest).next().map_or(0, |name| name.end));
        let body = defined.map(|_| body.trim_ascii().to_vec());
        let unseen = Macro { body: None, changed_at: 0, is_of_project: false };
        let known = self.by_name.entry(name.to_vec()).or_insert(unseen);
        if known.body.is_some() && known.body != body {
            known.changed_at = offset;
        }
        known.is_of_project |= home != Home::SystemHeader && body.is_some();
        known.body = body;
        true
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.body(name.as_bytes()).is_some()
    }

    /// The value of a predefined macro that is one decimal number.
    pub fn number(&self, name: &str) -> Option<u64> {
        str::from_utf8(self.body(name.as_bytes())?).ok()?.trim_end_matches('L').parse().ok()
    }

    pub fn project_names(&self) -> impl Iterator<Item = String> {
        let ours = self.by_name.iter().filter(|(_, known)| known.is_of_project);
        ours.map(|(name, _)| String::from_utf8_lossy(name).into_owned())
    }

    /// Whether `name` expands to a whole expression, which after the unit is still what it is at
    /// `offset`. A name that is no macro does.
    pub fn keeps_its_value(&self, name: &str, offset: usize) -> bool {
        self.body(name.as_bytes()).is_none_or(|body| self.is_expression(body))
            && self.lasts(name.as_bytes(), offset)
    }

    fn body(&self, name: &[u8]) -> Option<&[u8]> {
        self.by_name.get(name)?.body.as_deref()
    }

    /// Tells `(1 << 3)` and `BIT(3)` from fragments such as `> 3`, `field[3]` and `while (1)`.
    fn is_expression(&self, body: &[u8]) -> bool {
        let outer: Vec<_> = tokens::outermost(body).map(|span| &body[span]).collect();
        let is_call = |pair: &[&[u8]]| {
            let is_function = pair[0] != b"sizeof" && self.body(pair[0]).is_none();
            is_identifier(pair[0]) && pair[1] == b"(" && is_function
        };
        outer.first().is_some_and(|first| !b"*/%<>&|^?.".contains(&first[0]))
            && !outer.iter().any(|token| b"[{;=,:".contains(&token[0]))
            && !outer.windows(2).any(is_call)
    }

    fn lasts(&self, name: &[u8], offset: usize) -> bool {
        let mut pending = vec![name];
        let mut seen = FxHashSet::default();
        while let Some(word) = pending.pop() {
            let known = self.by_name.get(word);
            let varies = matches!(word, b"__LINE__" | b"__COUNTER__" | b"__FILE__" | b"__func__");
            if varies || known.is_some_and(|known| known.changed_at > offset) {
                return false;
            }
            let words = tokens::tokens(self.body(word).unwrap_or_default());
            pending.extend(words.filter(|word| seen.insert(*word)));
        }
        true
    }
}
