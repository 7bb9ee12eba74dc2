//! Reads the solver's replies. Anything but the exact form expected is no reply: after an error
//! message, for one, its verdict may be about some other problem.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Sat,
    Unsat,
    Unknown,
}

fn words(reply: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, '(' | ')');
    reply.split(is_separator).filter(|word| !word.is_empty()).collect()
}

pub(super) fn version(reply: &str) -> Option<String> {
    let quoted = reply.trim().strip_prefix("(:version")?.strip_suffix(')')?;
    Some(quoted.trim().trim_matches('"').to_owned())
}

/// The verdict, and the steps that the solver has taken since it started.
pub(super) fn verdict(reply: &str) -> Option<(Verdict, u64)> {
    let [verdict, ":rlimit", steps] = words(reply)[..] else { return None };
    Some((bare_verdict(verdict)?, steps.parse().ok()?))
}

/// The verdict, and the resource units that cvc5 has used since it started.
pub(super) fn verdict_of_cvc5(reply: &str) -> Option<(Verdict, u64)> {
    let words = words(reply);
    let [verdict, ":all-statistics", ..] = words[..] else { return None };
    let units = words.windows(2).find(|pair| pair[0] == "\"resource::resourceUnitsUsed\"");
    Some((bare_verdict(verdict)?, units.map_or(Some(0), |pair| pair[1].parse().ok())?))
}

pub(super) fn bare_verdict(reply: &str) -> Option<Verdict> {
    match reply.trim() {
        "sat" => Some(Verdict::Sat),
        "unsat" => Some(Verdict::Unsat),
        "unknown" => Some(Verdict::Unknown),
        _ => None,
    }
}

/// The values of the bit-vectors with the given names.
pub(super) fn values(reply: &str, names: &[String]) -> Option<Vec<u128>> {
    let words = words(reply);
    if words.len() != 2 * names.len() {
        return None;
    }
    let value = |(pair, name): (&[&str], &String)| {
        let (digits, radix) = match pair[1].split_at_checked(2)? {
            ("#x", digits) => (digits, 16),
            ("#b", digits) => (digits, 2),
            _ => return None,
        };
        u128::from_str_radix(digits, radix).ok().filter(|_| pair[0] == name)
    };
    words.chunks(2).zip(names).map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_well_formed_replies() {
        assert_eq!(verdict("unsat\r\n(:rlimit 12)\r\n"), Some((Verdict::Unsat, 12)));
        let statistics = "sat\n(:all-statistics ((\"a\" { }) (\"resource::resourceUnitsUsed\" 7)))";
        assert_eq!(verdict_of_cvc5(statistics), Some((Verdict::Sat, 7)));
        let names = ["t0".to_owned(), "t4".to_owned()];
        assert_eq!(values("((t0 #x1f)\n (t4 #b10))", &names), Some(vec![31, 2]));
        assert_eq!(version("(:version \"4.8.12\")\n").as_deref(), Some("4.8.12"));
    }

    #[test]
    fn rejects_all_else() {
        let long = format!("((t0 #x{}))", "f".repeat(33));
        let replies = ["", "unsat", "(error \"x\")\nunsat\n(:rlimit 1)", "sat (:rlimit -1)"];
        for reply in replies.into_iter().chain(["((t1 #x1))", "((t0 #é))", "((t0 #x))", &long]) {
            assert_eq!(verdict(reply), None, "{reply}");
            assert_eq!(verdict_of_cvc5(reply), None, "{reply}");
            assert_eq!(bare_verdict(reply).is_some(), reply == "unsat", "{reply}");
            assert_eq!(values(reply, &["t0".to_owned()]), None, "{reply}");
        }
    }
}
