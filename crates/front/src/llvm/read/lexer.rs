//! Splits LLVM's assembly language into tokens, and those into statements.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+")]
#[logos(skip r";[^\n]*")]
pub enum Token<'a> {
    #[token("\n")]
    Newline,
    #[regex(r"[a-zA-Z$._][-a-zA-Z$._0-9]*")]
    Word(&'a str),
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"\n]*")"#, |lexer| &lexer.slice()[1..])]
    Local(&'a str),
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"\n]*")"#, |lexer| &lexer.slice()[1..])]
    Global(&'a str),
    #[regex(r"![-a-zA-Z$._0-9]*", |lexer| &lexer.slice()[1..])]
    Metadata(&'a str),
    /// An attribute group or a debug record.
    #[regex(r"#[a-z_0-9]+", |lexer| &lexer.slice()[1..])]
    Hash(&'a str),
    #[regex(r"-?[0-9]+")]
    Integer(&'a str),
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    Decimal(&'a str),
    #[regex(r"0x[KLMHR]?[0-9a-fA-F]+", |lexer| &lexer.slice()[2..])]
    Hexadecimal(&'a str),
    /// With its quotes.
    #[regex(r#""[^"\n]*""#)]
    String(&'a str),
    #[regex(r#"c"[^"\n]*""#, |lexer| &lexer.slice()[1..])]
    Bytes(&'a str),
    #[regex(r"[=,:*|^(){}<>\[\]]", |lexer| lexer.slice().chars().next())]
    Sign(char),
    Stray,
}

/// Yields one statement at a time. That is a line, except that the cases of a `switch`, the
/// targets of an `invoke` and the clauses of a `landingpad` continue it.
pub struct Statements<'a> {
    lexer: std::iter::Peekable<logos::Lexer<'a, Token<'a>>>,
    lines_read: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lexer: Token::lexer(text).peekable(), lines_read: 0 }
    }

    /// Fills `tokens` with the next statement, and gives the number of its first line.
    pub fn next_into(&mut self, tokens: &mut Vec<Token<'a>>) -> Option<usize> {
        tokens.clear();
        while self.lexer.next_if_eq(&Ok(Token::Newline)).is_some() {
            self.lines_read += 1;
        }
        let (line, mut closed) = (self.lines_read + 1, false);
        while let Some(token) = self.lexer.next() {
            if token != Ok(Token::Newline) {
                closed |= token == Ok(Token::Sign(']'));
                tokens.push(token.unwrap_or(Token::Stray));
                continue;
            }
            self.lines_read += 1;
            let in_switch = tokens.first() == Some(&Token::Word("switch")) && !closed;
            let in_landing_pad = tokens.get(2) == Some(&Token::Word("landingpad"))
                && matches!(
                    self.lexer.peek(),
                    Some(Ok(Token::Word("cleanup" | "catch" | "filter")))
                );
            if !in_switch && !in_landing_pad && self.lexer.peek() != Some(&Ok(Token::Word("to"))) {
                break;
            }
        }
        (!tokens.is_empty()).then_some(line)
    }
}
