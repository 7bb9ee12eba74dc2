//! Which criteria the user has chosen, and what the configuration adds to them.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::custom::Custom;
use super::idc::InputDomains;
use super::reach::Reach;
use super::{ALL, Criterion};
use crate::{Configured, Error, Purpose, Target};

/// Stands for all the criteria whose names start with it.
const WEAK_MUTATION: &str = "wm";

/// A choice of criteria, written as `function,branch`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criteria {
    chosen: BTreeSet<&'static str>,
    configured: Vec<Configured>,
    target: Option<Target>,
}

impl Criteria {
    /// The unit then has this one objective.
    pub fn only(target: Target) -> Self {
        Self { chosen: BTreeSet::new(), configured: Vec::new(), target: Some(target) }
    }

    /// For a file that has this many more lines at its start.
    pub(crate) fn shifted(&self, lines: u32) -> Self {
        let mut shifted = self.clone();
        if let Some(Target { line, via, definition, .. }) = &mut shifted.target {
            let all = via.iter_mut().chain(definition.iter_mut().map(|it| &mut it.line));
            all.chain([line]).for_each(|line| *line += lines);
        }
        shifted
    }

    pub(crate) fn target(&self) -> Option<&Target> {
        self.target.as_ref()
    }

    /// Adds labels for `custom` and partitions for `idc`. They count only if that one is chosen.
    pub fn with(mut self, configured: impl IntoIterator<Item = Configured>) -> Self {
        self.configured.extend(configured);
        self
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static dyn Criterion> {
        let chosen = ALL.iter().copied().filter(|criterion| self.chosen.contains(criterion.name()));
        chosen.chain(self.target.is_some().then_some(&Reach as &dyn Criterion))
    }

    pub(crate) fn takes_labels(&self) -> bool {
        self.chosen.contains(Custom.name())
    }

    /// Those that a chosen criterion has a use for.
    pub(crate) fn configured(&self) -> Vec<&Configured> {
        let wanted = self.configured.iter().filter(|it| match it.purpose {
            Purpose::Label { .. } => self.takes_labels(),
            _ => self.chosen.contains(InputDomains.name()),
        });
        wanted.collect()
    }
}

impl Default for Criteria {
    fn default() -> Self {
        Self { chosen: ["function", "branch"].into(), configured: Vec::new(), target: None }
    }
}

impl FromStr for Criteria {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut chosen = BTreeSet::new();
        for name in list.split(',').map(str::trim) {
            let named = ALL.iter().filter(|criterion| {
                let family = Some(WEAK_MUTATION).filter(|it| criterion.name().starts_with(it));
                let names = [Some(criterion.name()), criterion.abbreviation(), family];
                names.into_iter().flatten().any(|known| known.eq_ignore_ascii_case(name))
            });
            let named = Vec::from_iter(named.map(|criterion| criterion.name()));
            if named.is_empty() {
                let known = ALL.iter().map(|criterion| criterion.name()).chain([WEAK_MUTATION]);
                let known = Vec::from_iter(known).join(", ");
                return Err(Error::UnknownCriterion { name: name.to_owned(), known });
            }
            chosen.extend(named);
        }
        Ok(Self { chosen, configured: Vec::new(), target: None })
    }
}

impl fmt::Display for Criteria {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.iter().map(Criterion::name).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_order_and_repeats() {
        assert_eq!("Branch, fc,branch".parse::<Criteria>().unwrap(), Criteria::default());
        assert_eq!(Criteria::default().to_string(), "function,branch");
        assert_eq!("FC".parse::<Criteria>().unwrap().to_string(), "function");
        let expanded = "WM,cc,DC".parse::<Criteria>().unwrap().to_string();
        assert_eq!(expanded, "decision,condition,wm-aor,wm-ror,wm-cor,wm-abs");
    }

    #[test]
    fn an_unknown_name_is_told_with_the_known_ones() {
        let error = "branch,twig".parse::<Criteria>().unwrap_err().to_string();
        assert_eq!(
            error,
            "unknown criterion `twig`; the criteria are function, call, statement, branch, decision, \
             condition, mcc, mcdc, mcdc-unique, boundary, loop, wm-aor, wm-ror, wm-cor, wm-abs, idc, \
             def-use, custom, negative-remainder, wm"
        );
    }
}
