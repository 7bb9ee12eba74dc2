//! Probes that look at the operands of arithmetic and comparisons. Each operand is evaluated once,
//! into a variable. The predicates follow the operation, do not branch, and are always defined.

use chaski_model::objective::LabelId;

use super::{Plan, label_if};
use crate::criteria::Event;
use crate::syntax::{Number, Operation, Operator};

pub fn plan(operation: &Operation, labels: &[(&Event, LabelId)], plan: &mut Plan) {
    let &Operation { node, operator, number, operands } = operation;
    let [left, right, result] =
        ["left", "right", "result"].map(|it| format!("__chaski_{it}_{}", node.raw()));
    let names = Names { operands: [&left, &right], result: &result, number };
    let probes =
        labels.iter().filter_map(|&(event, label)| Some(label_if(label, &names.predicate(event)?)));
    let probes = Vec::from_iter(probes).join(",");
    if probes.is_empty() {
        return;
    }
    for (operand, name) in operands.into_iter().zip(names.operands) {
        plan.declare(number.spelling(), name);
        plan.at(operand).kept_in = Some(name.to_owned());
    }
    plan.declare(if operator.compares() { "int" } else { number.spelling() }, &result);
    // In C++ the variable itself would be an lvalue, and of another type than a comparison.
    let value = match plan.is_cxx {
        true if operator.compares() => "!!",
        true => "+",
        false => "",
    };
    plan.at(node).around = Some((format!("({result}="), format!(",{probes},{value}{result})")));
}

struct Names<'a> {
    operands: [&'a str; 2],
    result: &'a str,
    number: Number,
}

impl Names<'_> {
    fn predicate(&self, event: &Event) -> Option<String> {
        let ([left, right], unsigned) = (self.operands, self.number.unsigned_spelling());
        let follows =
            |low, high| format!("({low}<{high})&(({unsigned}){low}+1==({unsigned}){high})");
        Some(match *event {
            Event::Apart(0) => format!("{left}=={right}"),
            Event::Apart(..0) => follows(left, right),
            Event::Apart(_) => follows(right, left),
            Event::Negative(side) => format!("{}<0", self.operands[side]),
            Event::Positive(side) => format!("{}>0", self.operands[side]),
            Event::Differs(mutant) => self.differs(mutant),
            _ => return None,
        })
    }

    fn differs(&self, mutant: Operator) -> String {
        let Self { operands: [left, right], result, number } = *self;
        let (sign, unsigned) = (mutant.sign(), number.unsigned_spelling());
        let value = format!("({left}{sign}{right})");
        match mutant {
            _ if mutant.compares() => format!("{value}!={result}"),
            // One NaN is as good as another.
            _ if number.is_float() => {
                format!("({value}!={result})&(({value}=={value})|({result}=={result}))")
            }
            Operator::Divide | Operator::Remainder => {
                let defined = match number.limits() {
                    (0, _) => format!("({right}!=0)"),
                    (_, most) => format!("(({right}!=0)&(({right}!=-1)|({left}>=-{most})))"),
                };
                format!("{defined}&({left}{sign}(({right}&-{defined})|!{defined})!={result})")
            }
            _ => format!("({unsigned}){left}{sign}({unsigned}){right}!=({unsigned}){result}"),
        }
    }
}
