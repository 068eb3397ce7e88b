//! A rule's condition on a call's input, in CEL.

mod secrets;

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
};

use cel::{
    Context, ExecutionError, IdedExpr, Program,
    common::ast::{EntryExpr, Expr, LiteralValue, operators},
};
use gate_core::GateError;
use serde_json::{Map, Value};

use crate::redact;

const LONGEST: usize = 1000;
/// The parser recurses on each.
const MOST_BRACKETS: usize = 24;

pub(crate) fn validate(source: &str) -> Result<(), GateError> {
    // This comes first, since the other errors quote the condition.
    refuse_secret(source)?;

    let refuse = |why: &str| GateError::Input(format!("`{source}` cannot be a condition: {why}"));
    let program = compile(source).map_err(|why| refuse(&why))?;
    if !program.references().has_variable("input") {
        return Err(refuse(
            "it does not look at `input`, as `input.amount <= 50` does",
        ));
    }
    Ok(())
}

/// A condition is stored and shown as it is written, and a mask in it would change what it decides.
pub(crate) fn refuse_secret(source: &str) -> Result<(), GateError> {
    let has_secret = match compile(source) {
        Ok(program) => secrets::is_in(&mut program.expression().clone()),
        Err(_) => secrets::is_in_text(source),
    };
    if !has_secret {
        return Ok(());
    }
    Err(GateError::Input(
        "the condition holds a token or a password, which would be stored as it is written; test \
         another field, or only a public prefix, as `input.token.startsWith('test_')` does. For a \
         shell command, use `--command`, which keeps only a fingerprint of a secret"
            .to_owned(),
    ))
}

/// `None` if it has no answer: a key is missing, a type is wrong, or it needs a value that is not
/// stored.
pub(crate) fn evaluate(source: &str, input: &Map<String, Value>) -> Option<bool> {
    let withheld = redact::withheld_keys(input);
    let may_use = |key: &&str| source.contains(key) || source.contains('[');
    if withheld.iter().any(may_use) {
        return None;
    }
    let mut expression = compile(source).ok()?.expression().clone();
    make_strict(&mut expression);

    let mut context = Context::default();
    context.add_variable_from_value("input", to_cel(&Value::Object(input.clone())));
    context.add_function("strict_equals", equals).ok()?;
    context.add_function("strict_differs", differs).ok()?;
    context.add_function("strict_in", is_in).ok()?;

    match catch_unwind(AssertUnwindSafe(|| context.resolve(&expression))) {
        Ok(Ok(cel::Value::Bool(holds))) => Some(holds),
        _ => None,
    }
}

/// To CEL, `"true" == true` is false. A tool may well take one for the other, so here it has no
/// answer.
fn make_strict(expression: &mut IdedExpr) {
    let is_null = |side: &IdedExpr| matches!(side.expr, Expr::Literal(LiteralValue::Null));
    if let Expr::Call(call) = &mut expression.expr
        && !call.args.iter().any(is_null)
    {
        match call.func_name.as_str() {
            operators::EQUALS => call.func_name = "strict_equals".to_owned(),
            operators::NOT_EQUALS => call.func_name = "strict_differs".to_owned(),
            operators::IN => call.func_name = "strict_in".to_owned(),
            _ => {}
        }
    }
    for child in children(expression) {
        make_strict(child);
    }
}

fn children(expression: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut expression.expr {
        Expr::Call(call) => call
            .args
            .iter_mut()
            .chain(call.target.as_deref_mut())
            .collect(),
        Expr::Comprehension(each) => vec![&mut each.iter_range, &mut each.loop_step],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Map(map) => map
            .entries
            .iter_mut()
            .map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => &mut entry.value,
                EntryExpr::StructField(field) => &mut field.value,
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn equals(a: cel::Value, b: cel::Value) -> Result<bool, ExecutionError> {
    let is_number = |value: &cel::Value| {
        matches!(
            value,
            cel::Value::Int(_) | cel::Value::UInt(_) | cel::Value::Float(_)
        )
    };
    let is_same_type = std::mem::discriminant(&a) == std::mem::discriminant(&b);
    if is_same_type || (is_number(&a) && is_number(&b)) {
        return Ok(a == b);
    }
    Err(ExecutionError::ValuesNotComparable(a, b))
}

fn differs(a: cel::Value, b: cel::Value) -> Result<bool, ExecutionError> {
    Ok(!equals(a, b)?)
}

fn is_in(item: cel::Value, collection: cel::Value) -> Result<bool, ExecutionError> {
    match (&item, &collection) {
        (_, cel::Value::List(items)) if items.contains(&item) => Ok(true),
        (_, cel::Value::List(items)) => {
            // It is absent only if it can be compared with each.
            for other in items.iter() {
                equals(item.clone(), other.clone())?;
            }
            Ok(false)
        }
        (cel::Value::String(key), cel::Value::Map(fields)) => {
            let key = cel::objects::Key::from(key.clone());
            Ok(fields.map.contains_key(&key))
        }
        _ => Err(ExecutionError::ValuesNotComparable(item, collection)),
    }
}

fn compile(source: &str) -> Result<Program, String> {
    if source.len() > LONGEST || source.matches(['(', '[', '{']).count() > MOST_BRACKETS {
        return Err(format!(
            "it has over {LONGEST} bytes or {MOST_BRACKETS} brackets"
        ));
    }
    let compiled =
        catch_unwind(|| Program::compile(source)).map_err(|_| "it is not CEL".to_owned())?;
    compiled.map_err(|errors| match errors.errors.first() {
        Some(error) => format!("{} (column {})", error.msg, error.pos.1),
        None => "it is not CEL".to_owned(),
    })
}

/// serde would make a whole number unsigned, and CEL adds no unsigned number to a literal such as
/// `1`.
fn to_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(whole), _) => whole.into(),
            (None, Some(real)) => real.into(),
            (None, None) => cel::Value::Null,
        },
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(to_cel)).into(),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.clone(), to_cel(value)));
            fields.collect::<HashMap<_, _>>().into()
        }
    }
}
