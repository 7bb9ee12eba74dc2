//! The objects that a pointer may be derived from.

#[derive(Clone, Debug, PartialEq)]
pub struct PointsTo<O: Copy + Ord> {
    /// Sorted and distinct.
    objects: Vec<O>,
    may_be_elsewhere: bool,
}

impl<O: Copy + Ord> Default for PointsTo<O> {
    fn default() -> Self {
        Self::nothing()
    }
}

impl<O: Copy + Ord> PointsTo<O> {
    pub fn nothing() -> Self {
        Self { objects: Vec::new(), may_be_elsewhere: false }
    }

    pub fn object(object: O) -> Self {
        Self { objects: vec![object], may_be_elsewhere: false }
    }

    /// Null, or a pointer from outside.
    pub fn elsewhere() -> Self {
        Self { objects: Vec::new(), may_be_elsewhere: true }
    }

    /// In ascending order.
    pub fn objects(&self) -> &[O] {
        &self.objects
    }

    pub fn may_be_elsewhere(&self) -> bool {
        self.may_be_elsewhere
    }

    /// The object, if the pointer can come from nowhere else.
    pub fn only(&self) -> Option<O> {
        match self.objects[..] {
            [object] if !self.may_be_elsewhere => Some(object),
            _ => None,
        }
    }

    fn has(&self, object: &O) -> bool {
        self.objects.binary_search(object).is_ok()
    }

    /// Joins `other` in, and tells whether that changed anything.
    pub fn add(&mut self, other: &Self) -> bool {
        let has_new_objects = !other.objects.iter().all(|object| self.has(object));
        if has_new_objects {
            self.objects.extend(&other.objects);
            self.objects.sort();
            self.objects.dedup();
        }
        let is_newly_elsewhere = other.may_be_elsewhere && !self.may_be_elsewhere;
        self.may_be_elsewhere |= other.may_be_elsewhere;
        has_new_objects || is_newly_elsewhere
    }

    /// Whether both may point into one object. From outside, only escaped objects can be reached.
    pub fn may_meet(&self, other: &Self, is_escaped: impl Fn(O) -> bool) -> bool {
        let reaches = |outside: &Self, target: &Self| {
            outside.may_be_elsewhere
                && (target.may_be_elsewhere
                    || target.objects.iter().any(|&object| is_escaped(object)))
        };
        self.objects.iter().any(|object| other.has(object))
            || reaches(self, other)
            || reaches(other, self)
    }
}
