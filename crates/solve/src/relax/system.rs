//! Linear constraints over bounded integers, kept simple by exact reasoning: rows are divided by
//! their common factor and rounded, equations are solved, and bounds spread. That settles what a
//! floating-point LP cannot see, such as `2^32 k = 1`.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::form::{Column, Form, Range, overlap, times};

/// Bounds can creep around a cycle of rows for ever. That is for the LP.
const MAX_PASSES: usize = 4;

#[derive(Default)]
pub(super) struct System {
    pub boxes: Vec<Range>,
    /// Each form has two columns or more, no constant, no common factor, and starts positive.
    pub rows: BTreeMap<Form, Range>,
    pub is_refuted: bool,
    /// How many terms were handled.
    pub work: u64,
    /// What each eliminated column equals, in columns that were not eliminated by then.
    solved: Vec<Option<Form>>,
    has_changed: bool,
}

/// A form as `factor * row + offset`.
struct Factored {
    row: Form,
    factor: i128,
    offset: i128,
}

impl Factored {
    fn new(form: Form) -> Self {
        let Form { mut terms, constant: offset } = form;
        let common = terms.iter().fold(0, |common: i128, term| common.gcd(&term.1));
        let factor = terms.first().map_or(1, |first| common * first.1.signum());
        terms.iter_mut().for_each(|term| term.1 /= factor);
        Self { row: Form { terms, constant: 0 }, factor, offset }
    }
}

/// The integers whose product with `factor` is in the range.
pub(super) fn divided((low, high): Range, factor: i128) -> Range {
    let (low, high) = if factor > 0 { (low, high) } else { (high, low) };
    (Integer::div_ceil(&low, &factor), Integer::div_floor(&high, &factor))
}

impl System {
    /// A new unknown. Its column is measured from its value nearest to 0, to keep floats precise.
    pub fn unknown(&mut self, (low, high): Range) -> Form {
        self.is_refuted |= low > high;
        if low >= high {
            return Form::constant(low);
        }
        let origin = 0.clamp(low, high);
        self.boxes.push((low - origin, high - origin));
        self.solved.push(None);
        Form { constant: origin, ..Form::column(self.boxes.len() - 1) }
    }

    /// The same value, without the columns that are eliminated or fixed.
    pub fn resolved(&self, form: &Form) -> Option<Form> {
        let is_gone = |column: Column| {
            self.solved[column].is_some() || self.boxes[column].0 == self.boxes[column].1
        };
        let mut form = form.clone();
        while let Some(at) = form.terms.iter().position(|term| is_gone(term.0)) {
            let (column, coefficient) = form.terms.remove(at);
            let fixed = Form::constant(self.boxes[column].0);
            form = form.add(coefficient, self.solved[column].as_ref().unwrap_or(&fixed))?;
        }
        Some(form)
    }

    /// What the boxes, and a row that is parallel to the form, say of its value.
    pub fn range(&self, form: &Form) -> Option<Range> {
        let direct = form.range(&self.boxes)?;
        let through_row = || {
            let Factored { row, factor, offset } = Factored::new(self.resolved(form)?);
            let range = row.range(&self.boxes)?;
            let (low, high) = self.rows.get(&row).map_or(range, |&known| overlap(known, range));
            let (low, high) = if factor > 0 { (low, high) } else { (high, low) };
            Some((times(low, factor)? + offset, times(high, factor)? + offset))
        };
        Some(through_row().map_or(direct, |range| overlap(direct, range)))
    }

    pub fn require_zero(&mut self, form: &Form) {
        self.require(form, (0, 0));
    }

    pub fn require_nonnegative(&mut self, form: &Form) {
        self.require(form, (0, i128::MAX));
    }

    /// A constraint with too large numbers is left out, which only relaxes the system.
    pub fn require(&mut self, form: &Form, range: Range) {
        self.work += 4 + form.terms.len() as u64;
        let Some(form) = self.resolved(form) else { return };
        let Some(possible) = form.range(&self.boxes) else { return };
        let (low, high) = overlap(range, possible);
        self.is_refuted |= low > high;
        if self.is_refuted || (low, high) == possible {
            return;
        }
        let Factored { row, factor, offset } = Factored::new(form);
        let mut range = divided((low - offset, high - offset), factor);
        if let Some(known) = self.rows.remove(&row) {
            range = overlap(range, known);
        }
        self.is_refuted |= range.0 > range.1;
        self.narrow_boxes(&row, range);
        if row.terms.len() > 1 && !(range.0 == range.1 && self.eliminate(&row, range.0)) {
            self.rows.insert(row, range);
        }
    }

    fn narrow_boxes(&mut self, row: &Form, (low, high): Range) {
        let Some((least, most)) = row.range(&self.boxes) else { return };
        for &(column, coefficient) in &row.terms {
            let old = self.boxes[column];
            let (a, b) = (coefficient * old.0, coefficient * old.1);
            let others = (least - a.min(b), most - a.max(b));
            let new = overlap(old, divided((low - others.1, high - others.0), coefficient));
            if new.0 > new.1 {
                self.is_refuted = true;
                return;
            }
            self.has_changed |= new != old;
            self.boxes[column] = new;
        }
    }

    /// Solves `row = value` for its widest column with a coefficient of 1 or -1, if there is one.
    fn eliminate(&mut self, row: &Form, value: i128) -> bool {
        let units = row.terms.iter().filter(|term| term.1.abs() == 1);
        let widest = units.max_by_key(|term| self.boxes[term.0].1 - self.boxes[term.0].0);
        let Some(&(column, sign)) = widest else { return false };
        let rest = row.shifted(-value).and_then(|zero| Form::column(column).add(-sign, &zero));
        let Some(rest) = rest else { return false };
        self.solved[column] = Some(rest.clone());
        self.has_changed = true;
        self.require(&rest, self.boxes[column]);
        true
    }

    /// Brings the rows up to date with what was learnt since each was added.
    pub fn settle(&mut self) {
        for _ in 0..MAX_PASSES {
            if self.is_refuted || !std::mem::take(&mut self.has_changed) {
                return;
            }
            for (row, range) in std::mem::take(&mut self.rows) {
                self.require(&row, range);
            }
        }
    }

    /// Whether two rows are linked in two ways. If not, an LP knows no more than the boxes.
    pub fn has_cycle(&self) -> bool {
        let mut parents: Vec<Column> = (0..self.boxes.len()).collect();
        self.rows.keys().any(|row| {
            row.terms.windows(2).any(|pair| {
                let root = |mut column: Column| {
                    while parents[column] != column {
                        column = parents[column];
                    }
                    column
                };
                let (a, b) = (root(pair[0].0), root(pair[1].0));
                parents[a.max(b)] = a.min(b);
                a == b
            })
        })
    }

    /// Forms that are never negative: the sides of the rows that the boxes do not imply.
    pub fn inequalities(&self) -> Vec<Form> {
        let sides = self
            .rows
            .iter()
            .flat_map(|(row, &(low, high))| [row.shifted(-low), Form::constant(high).add(-1, row)]);
        let matters = |side: &Form| side.range(&self.boxes).is_some_and(|range| range.0 < 0);
        sides.flatten().filter(matters).collect()
    }
}
