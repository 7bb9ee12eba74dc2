//! Metrics of C as it is written, from its tokens alone. `docs/metrics.md` defines them.

use std::sync::LazyLock;

use chaski_model::metrics::{CodeMetrics, TestMetrics};
use rustc_hash::FxHashSet;

use crate::syntax::Span;
use crate::tokens;

/// Those of C23, less `true`, `false` and `nullptr`, which are operands.
static KEYWORDS: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| {
    let all = "alignas alignof auto bool break case char const constexpr continue default do \
        double else enum extern float for goto if inline int long register restrict return short \
        signed sizeof static static_assert struct switch thread_local typedef typeof typeof_unqual \
        union unsigned void volatile while _Alignas _Alignof _Atomic _BitInt _Bool _Complex \
        _Decimal32 _Decimal64 _Decimal128 _Generic _Imaginary _Noreturn _Static_assert \
        _Thread_local";
    all.split(' ').map(str::as_bytes).collect()
});

/// `written` is a function's definition, before preprocessing.
pub(crate) fn code_metrics(written: &[u8]) -> CodeMetrics {
    let (mut operators, mut operands) = (FxHashSet::default(), FxHashSet::default());
    let (mut choices, mut operand_uses) = (0, 0u32);
    let spans = whole_tokens(written);
    for token in spans.iter().map(|span| &written[span.clone()]) {
        choices +=
            u32::from(matches!(token, b"if" | b"for" | b"while" | b"case" | b"&&" | b"||" | b"?"));
        if is_literal(token) || tokens::is_identifier(token) && !KEYWORDS.contains(token) {
            operands.insert(token);
            operand_uses += 1;
        } else if tokens::nesting(token[0]) >= 0 {
            operators.insert(token);
        }
    }
    let difficulty =
        operators.len() as f64 / 2.0 * f64::from(operand_uses) / operands.len().max(1) as f64;
    CodeMetrics {
        lines: lines(written, &spans),
        cyclomatic_complexity: 1 + choices,
        halstead_difficulty: (difficulty * 100.0).round() / 100.0,
    }
}

/// Of a test function, in which the macros named by `assertions` are the checks.
pub fn test_metrics(text: &str, assertions: &[&str]) -> TestMetrics {
    let spans = whole_tokens(text.as_bytes());
    let tokens = || spans.iter().map(|span| &text.as_bytes()[span.clone()]);
    let is_assertion = |token: &&[u8]| assertions.iter().any(|name| name.as_bytes() == *token);
    TestMetrics {
        assertions: tokens().filter(is_assertion).count() as u32,
        assertion_kinds: FxHashSet::from_iter(tokens().filter(is_assertion)).len() as u32,
        test_lines: lines(text.as_bytes(), &spans),
        test_constants: tokens().filter(|token| is_literal(token)).count() as u32,
    }
}

/// On how many a token starts.
fn lines(text: &[u8], spans: &[Span]) -> u32 {
    let breaks = spans.windows(2).filter(|it| text[it[0].start..it[1].start].contains(&b'\n'));
    breaks.count() as u32 + u32::from(!spans.is_empty())
}

/// The tokens of C. The lexer gives `>>=`, `1.5e-3` and `L"a"` in pieces.
fn whole_tokens(text: &[u8]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for next in tokens::spans(text) {
        match spans.last_mut() {
            Some(last)
                if last.end == next.start && goes_on(&text[last.clone()], &text[next.start..]) =>
            {
                last.end = next.end;
            }
            _ => spans.push(next),
        }
    }
    spans
}

/// Whether the piece that `rest` starts with belongs to `token`.
fn goes_on(token: &[u8], rest: &[u8]) -> bool {
    match (token, rest[0]) {
        ([.., b'e' | b'E' | b'p' | b'P'], b'+' | b'-') => is_number(token),
        (_, next) if is_number(token) => next == b'.' || next.is_ascii_alphanumeric(),
        (b".", b'0'..=b'9') | (b"..", b'.') | (b"-", b'>') => true,
        (b".", b'.') => rest.starts_with(b".."),
        (b"L" | b"u" | b"U" | b"u8", b'"' | b'\'') | (b"<<" | b">>", b'=') => true,
        ([mark], b'=') => b"+-*/%&|^<>=!".contains(mark),
        ([mark], next) => *mark == next && b"+-&|<>".contains(mark),
        _ => false,
    }
}

fn is_number(token: &[u8]) -> bool {
    matches!(token, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

fn is_literal(token: &[u8]) -> bool {
    is_number(token) || matches!(token, [.., b'"' | b'\''])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_joined_as_c_joins_them() {
        let text = "a>>=1.5e-3f+.5-0x1p+2;p->e+++b...L\"x\"u8'y'<=c&&!d==-1.;s.e-1 - -x";
        let tokens = Vec::from_iter(whole_tokens(text.as_bytes()).into_iter().map(|it| &text[it]));
        let expected = "a >>= 1.5e-3f + .5 - 0x1p+2 ; p -> e ++ + b ... L\"x\" u8'y' <= c && ! d \
                        == - 1. ; s . e - 1 - - x";
        assert_eq!(tokens.join(" "), expected);
    }

    #[test]
    fn only_lines_with_code_count() {
        let text = "int f(void)\n{\n\n    /* one\n       two */\n#if A\n    g(); // h\n#endif\n}";
        assert_eq!(code_metrics(text.as_bytes()).lines, 4);
        assert_eq!(
            code_metrics(text.replace('\n', "\r\n").as_bytes()),
            code_metrics(text.as_bytes())
        );
    }

    #[test]
    fn each_choice_adds_one_to_the_complexity() {
        let complexity = |body: &str| code_metrics(body.as_bytes()).cyclomatic_complexity;
        assert_eq!(complexity("{ iffy(a & b | c, \"if && ?\", '?'); /* while */ }"), 1);
        assert_eq!(complexity("{ if (a && b || c) x = d ? 1 : 2; else goto out; }"), 5);
        assert_eq!(complexity("{ for (;;) do f(); while (a); }"), 3);
        assert_eq!(complexity("{ switch (a) { case 1: case 2: break; default: f(); } }"), 3);
    }

    #[test]
    fn difficulty_follows_halstead() {
        // Operators: int ( , { return * + ; are 8. Operands: f a b a a b 1 are 7 uses of 4.
        let metrics = code_metrics(b"int f(int a, int b) { return a * a + b + 1; }");
        assert_eq!(metrics.halstead_difficulty, 8.0 / 2.0 * 7.0 / 4.0);
        // Operators: void ( char * { [ += ; are 8. Operands: g p p 0 p 0 are 6 uses of 3.
        assert_eq!(code_metrics(b"void g(char *p) { p[0] += p[0]; }").halstead_difficulty, 8.0);
        assert_eq!(code_metrics(b"").halstead_difficulty, 0.0);
    }

    #[test]
    fn a_test_is_measured_without_its_comment() {
        let text = "/* Covers: `CHECK_INT(1)`. */\nstatic void test_f(void)\n{\n    \
                    char a[2] = {'a', -1};\n\n    CHECK_INT(CHECK_SUM(a, 1.5), 2);\n    \
                    CHECK_INT(b, MOST);\n    CHECK_TEXT_(a, \"CHECK_INT(\");\n}";
        let expected =
            TestMetrics { assertions: 3, assertion_kinds: 2, test_lines: 7, test_constants: 6 };
        assert_eq!(test_metrics(text, &["CHECK_INT", "CHECK_TEXT_"]), expected);
    }
}
