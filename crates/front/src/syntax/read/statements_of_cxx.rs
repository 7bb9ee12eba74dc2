//! Gives the statements of C++ the shape that those of C have.

use clang_sys::*;

use super::{Form, Kind, NodeId, Reader, Twin, cxx, tokens};

impl<'a> Reader<'a, '_> {
    /// Leaves the children that C would have. Gives the statement that an `if` or `switch` starts with.
    pub(super) fn fit_to_cxx(
        &mut self,
        twin: &Twin<'a>,
        kind: Kind,
        children: &mut Vec<Twin<'a>>,
    ) -> Vec<Twin<'a>> {
        match twin.cursor.kind() {
            CXCursor_LambdaExpr => self.nested.push(twin.cursor),
            CXCursor_DeclStmt => {
                self.nested.extend(twin.cursor.children().into_iter().filter(|it| it.is_class()))
            }
            // The range, and then the variable in the place of a test.
            CXCursor_CXXForRangeStmt if children.len() == 3 => {
                children[0] = Twin { cursor: children[0].cursor, ..children[1].clone() };
                children.swap(0, 1);
                return Vec::new();
            }
            _ => {}
        }
        cxx::keep_evaluated(twin.cursor, self.text, children, |it| it.span.clone());
        if !matches!(kind, Kind::If | Kind::Switch | Kind::Loop) {
            return Vec::new();
        }
        // A variable that is declared as the test comes with a use of it, which is not in the text.
        if let Some(variable) = children
            .iter()
            .find(|it| it.cursor.kind() == CXCursor_VarDecl)
            .map(|it| it.span.clone())
        {
            children.retain(|it| {
                it.cursor.kind() == CXCursor_VarDecl || !variable.contains(&it.span.start)
            });
        }
        children.sort_by_key(|it| it.span.start);
        let start_end = (kind != Kind::Loop).then(|| self.separators(twin, b';').next()).flatten();
        let count = children
            .iter()
            .take_while(|it| start_end.is_some_and(|end| it.span.start <= end))
            .count();
        children.drain(..count).collect()
    }

    /// A test that no probe may touch, or that none can be put around.
    pub(super) fn add_special_test(
        &mut self,
        statement: &Twin<'a>,
        test: &Twin<'a>,
        parent: NodeId,
    ) -> Option<NodeId> {
        let second_word = || tokens::tokens(self.text.text_of(statement.cursor)).nth(1);
        if statement.cursor.kind() == CXCursor_IfStmt && second_word() == Some(b"constexpr") {
            let id = self.push(test, Kind::Other, Some(parent));
            self.fold(id, test.cursor);
            self.body.tree.nodes[id].is_constant = true;
            return Some(id);
        }
        let id = match (statement.cursor.kind(), test.cursor.kind()) {
            (CXCursor_CXXForRangeStmt, _) => self.push(test, Kind::Other, Some(parent)),
            (_, CXCursor_VarDecl) => self.add(test, Some(parent)).0,
            _ => return None,
        };
        let tree = &mut self.body.tree;
        // Nothing may come between a loop and its pragma.
        let is_attributed = tree[parent].parent.is_some_and(|it| tree[it].form == Form::Attributed);
        let node = &mut tree.nodes[id];
        (node.form, node.is_implicit, node.is_constant) = (Form::Other, true, is_attributed);
        Some(id)
    }
}
