//! For a condition under MC/DC, the vectors that show its independence, and those still missing.

use chaski_model::evidence::Part;
use chaski_model::record::ObjectiveRecord;

/// For each objective, its pair. It is empty unless the objective is of MC/DC. Two objectives of
/// one vector each, at one place, are the halves of one pair.
pub(crate) fn pairs(objectives: &[ObjectiveRecord]) -> impl Iterator<Item = Vec<&Part>> {
    let is_half = |it: &ObjectiveRecord| matches!(&it.parts[..], [part] if !part.vector.is_empty());
    let alike =
        objectives.chunk_by(move |a, b| is_half(a) && is_half(b) && a.location == b.location);
    alike.flat_map(|halves| halves.chunks(2)).flat_map(|halves| {
        let parts = halves.iter().flat_map(ObjectiveRecord::nearest_way);
        let pair = Vec::from_iter(parts.filter(|part| !part.vector.is_empty()));
        std::iter::repeat_n(pair, halves.len())
    })
}

/// The vectors that no test has given, of those that an objective needs.
pub(crate) fn missing(objective: &ObjectiveRecord) -> Vec<&str> {
    let lacking = objective.nearest_way().filter(|part| part.any_test().is_none());
    lacking.map(|part| part.vector.as_str()).filter(|vector| !vector.is_empty()).collect()
}
