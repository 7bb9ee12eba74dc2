//! What a piece of code may write.

use std::collections::BTreeSet;

use chaski_solve::domain::PointsTo;

use super::Object;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Objects whose address has not escaped.
    pub private: BTreeSet<Object>,
    /// Any memory that code elsewhere can have a pointer to.
    pub shared: bool,
    /// It runs unknown code, which may call any root, and so write any static variable.
    pub reenters: bool,
}

impl Effects {
    pub const UNKNOWN: Self = Self { private: BTreeSet::new(), shared: true, reenters: true };
    pub const SHARED: Self = Self { private: BTreeSet::new(), shared: true, reenters: false };

    pub fn of_write(targets: &PointsTo<Object>, is_escaped: impl Fn(Object) -> bool) -> Self {
        let objects = targets.objects().iter().copied();
        Self {
            shared: targets.may_be_elsewhere() || objects.clone().any(&is_escaped),
            private: objects.filter(|object| !is_escaped(*object)).collect(),
            reenters: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn add(&mut self, other: &Self) {
        self.private.extend(&other.private);
        self.shared |= other.shared;
        self.reenters |= other.reenters;
    }

    /// Whether it may change what is read through a pointer to `targets`.
    pub fn touch(&self, targets: &PointsTo<Object>, is_escaped: impl Fn(Object) -> bool) -> bool {
        let is_written = |object: &Object| {
            self.private.contains(object)
                || self.shared && is_escaped(*object)
                || self.reenters && matches!(object, Object::Data(_))
        };
        self.shared && targets.may_be_elsewhere() || targets.objects().iter().any(is_written)
    }
}
