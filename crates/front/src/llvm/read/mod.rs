//! Reads the top level of an LLVM module. Unknown statements, attributes and metadata are skipped.

mod constants;
mod instructions;
mod lexer;
mod parser;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use chaski_ir::Linkage;
use chaski_model::types::PointerSize;

pub use self::instructions::binary_operator;
use self::lexer::{Statements, Token};
use self::parser::Parser;
use super::positions::{DebugInfo, Location};
use super::syntax::{Alias, Block, Function, Module, Operand, Variable, unescape};
use super::{Attempt, ReadError};

pub fn read(text: &str) -> Result<Module<'_>, ReadError> {
    let mut module = Module::default();
    let (mut triple, mut data_layout) = ("", "");
    let (mut statements, mut tokens) = (Statements::new(text), Vec::new());
    while let Some(line) = statements.next_into(&mut tokens) {
        match tokens[..] {
            [Token::Word("target"), Token::Word("triple"), _, Token::String(text)] => triple = text,
            [Token::Word("target"), _, _, Token::String(text)] => data_layout = text,
            _ => top_level(&tokens, &mut statements, &mut module)
                .map_err(|what| ReadError::Syntax { line, what })?,
        }
    }
    let triple = triple.trim_matches('"');
    module.types.pointer_size = match triple.split('-').next() {
        Some("x86_64") if !data_layout.contains("-p:32") => PointerSize::Wide,
        Some("i386" | "i486" | "i586" | "i686") => PointerSize::Narrow,
        _ => return Err(ReadError::Target(triple.into())),
    };
    // Before version 18, LLVM aligned `i128` like `i64`.
    module.types.lay_out(if data_layout.contains("i128:128") { 16 } else { 8 });
    Ok(module)
}

fn top_level<'a>(
    tokens: &[Token<'a>],
    statements: &mut Statements<'a>,
    module: &mut Module<'a>,
) -> Attempt<()> {
    match tokens {
        [Token::Local(name), Token::Sign('='), Token::Word("type"), body @ ..] => {
            // A body that cannot be read leaves the type opaque.
            if let Ok(body) = Parser::new(body, module).ty() {
                module.types.define(name, body);
            }
        }
        [Token::Global(name), Token::Sign('='), rest @ ..] => global(name, rest, module)?,
        [Token::Word("declare"), header @ ..] => {
            // Only its calls suffer from a declaration that cannot be read.
            let function = Parser::new(header, module).header();
            module.functions.extend(function);
        }
        [Token::Word("define"), header @ ..] => {
            let mut function = Parser::new(header, module).header()?;
            function.blocks = body(&function, statements, module)?;
            module.functions.push(function);
        }
        [Token::Word("attributes"), Token::Hash(group), attributes @ ..] => {
            let with = |name| attributes.contains(&Token::Word(name)).then_some(*group);
            module.returning_twice.extend(with("returns_twice"));
            module.never_throwing.extend(with("nounwind"));
        }
        [Token::Metadata(node), Token::Sign('='), fields @ ..] => {
            metadata(node, fields, &mut module.debug_info);
        }
        _ => {}
    }
    Ok(())
}

fn linkage(flags: &[Token]) -> Linkage {
    let named = flags.iter().find_map(|flag| match flag {
        Token::Word("private" | "internal") => Some(Linkage::Internal),
        Token::Word("weak" | "linkonce" | "common" | "extern_weak" | "available_externally") => {
            Some(Linkage::Weak)
        }
        Token::Word("weak_odr" | "linkonce_odr") => Some(Linkage::Repeated),
        _ => None,
    });
    named.unwrap_or(Linkage::External)
}

fn global<'a>(name: &'a str, tokens: &[Token<'a>], module: &mut Module<'a>) -> Attempt<()> {
    let mut parser = Parser::new(tokens, module);
    let flags = parser.flags()?;
    let has = |word| flags.contains(&Token::Word(word));
    let (linkage, ty) = (linkage(flags), parser.ty()?);
    if has("alias") {
        if parser.eat_sign('(') {
            parser.parameters()?;
        }
        parser.sign(',')?;
        let target = parser.aliasee()?;
        module.aliases.push(Alias { name, linkage, target });
    } else if !has("ifunc") {
        let is_declaration = has("external") || has("extern_weak");
        let initialiser = (!is_declaration).then(|| parser.operand(ty));
        let (is_private, is_constant) = (has("private"), has("constant"));
        let align = parser.trailing_align();
        let variable = Variable { name, linkage, is_private, is_constant, ty, align, initialiser };
        module.variables.push(variable);
    }
    Ok(())
}

impl<'a> Parser<'a, '_> {
    fn header(&mut self) -> Attempt<Function<'a>> {
        while let Some(Token::Metadata(_)) = self.peek() {
            self.next()?;
        }
        let linkage = linkage(self.flags()?);
        self.ty()?;
        let name = self.global()?;
        self.sign('(')?;
        let (parameters, variadic) = self.parameters()?;
        let attribute_group = self.attribute_group();
        let handles_exceptions = self.rest.contains(&Token::Global("__gxx_personality_v0"));
        let blocks = Vec::new();
        Ok(Function {
            name,
            linkage,
            parameters,
            variadic,
            attribute_group,
            handles_exceptions,
            blocks,
        })
    }
}

fn body<'a>(
    function: &Function<'a>,
    statements: &mut Statements<'a>,
    module: &mut Module<'a>,
) -> Attempt<Vec<Block<'a>>> {
    // An entry block with no label takes the number after those of the parameters.
    let numbered = function.parameters.iter().filter(|parameter| {
        matches!(parameter.value.operand, Operand::Local(name) if name.parse::<u32>().is_ok())
    });
    let mut block = Block { label: numbered.count().to_string().into(), instructions: Vec::new() };
    let (mut blocks, mut tokens) = (Vec::new(), Vec::new());
    loop {
        statements.next_into(&mut tokens).ok_or("a function with no end")?;
        match tokens[..] {
            [Token::Sign('}')] => break,
            [
                Token::Word(label) | Token::Integer(label) | Token::String(label),
                Token::Sign(':'),
            ] => {
                let next = Block { label: label.into(), instructions: Vec::new() };
                let finished = std::mem::replace(&mut block, next);
                blocks.extend((!finished.instructions.is_empty()).then_some(finished));
            }
            _ => Parser::new(&tokens, module).instruction(&mut block.instructions),
        }
    }
    blocks.push(block);
    Ok(blocks)
}

/// Keeps a file, a scope or a location. Gives `None` for any other node.
fn metadata(node: &str, tokens: &[Token], debug_info: &mut DebugInfo) -> Option<()> {
    let node = node.parse().ok()?;
    let field = |name: &str| {
        tokens.windows(3).find_map(|field| match *field {
            [
                Token::Word(key),
                _,
                Token::Integer(value) | Token::Metadata(value) | Token::String(value),
            ] => (key == name).then_some(value),
            _ => None,
        })
    };
    let number = |name| field(name)?.parse().ok();
    let path = |name| field(name).map(|text| PathBuf::from(OsString::from_vec(unescape(text))));
    match tokens.iter().find(|token| matches!(token, Token::Metadata(_)))? {
        Token::Metadata("DIFile") => {
            debug_info.add_file(node, path("directory")?.join(path("filename")?));
        }
        Token::Metadata("DILocation") => {
            let (line, scope, inlined_at) =
                (number("line")?, number("scope")?, number("inlinedAt"));
            debug_info.add_location(node, Location { line, scope, inlined_at });
        }
        _ => debug_info.add_scope(node, number("file")?),
    }
    Some(())
}
