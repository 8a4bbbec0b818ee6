//! The types of the language, their layout as scalars, and the implicit conversions between them.

use crate::symbols::DeclId;
use rustc_hash::FxHashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};
use theorycraft_ir::strategy::Term;
use theorycraft_ir::{Diagnostic, Kind, Label, Names, Num, POOL_FACES, Shape, Texts};
use theorycraft_syntax::{did_you_mean, loose_name};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// This marks an expression whose error is already reported. It fits everything, so that errors do not cascade.
    Error,
    /// This is the type of `return`, `break` and other expressions that never finish.
    Never,
    Unit,
    /// This is the type of arms that disagree, which is an error only if their value is used.
    Mixed(Arc<Diagnostic>),
    /// This is the type of a bare `none`.
    Nothing,
    Int,
    Num,
    Bool,
    Text,
    Named(Arc<NamedType>),
    Struct(Arc<StructType>),
    Array(Arc<Type>, Size),
    Optional(Arc<Type>),
    /// Dice or cards in no order, whose faces are of this scalar type.
    Pool(Arc<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Fixed(usize),
    Keyed(Arc<NamedType>),
}

/// An enum, or the rows of a table.
#[derive(Debug)]
pub struct NamedType {
    pub decl: DeclId,
    pub names: Arc<Names>,
    /// Each spelling's position, or `None` where several names share it.
    spellings: OnceLock<[FxHashMap<String, Option<usize>>; 3]>,
}

#[derive(Debug)]
pub struct StructType {
    pub decl: DeclId,
    pub name: Arc<str>,
    pub fields: Vec<(Label, Type)>,
    /// It holds the means of the declared struct's fields.
    is_means: bool,
    width: usize,
    padded_width: usize,
}

macro_rules! identified_by {
    ($name:ty: $($field:ident),*) => {
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&*
            }
        }
        impl Eq for $name {}
        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.decl.hash(state);
            }
        }
    };
}
identified_by!(NamedType: decl);
identified_by!(StructType: decl, is_means);

impl NamedType {
    pub fn new(decl: DeclId, names: Names) -> Arc<NamedType> {
        Arc::new(NamedType { decl, names: Arc::new(names), spellings: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.names.names.len()
    }

    pub fn position(&self, exact: &str) -> Option<usize> {
        self.names.names.iter().position(|name| name == exact)
    }

    /// Returns the name that `text` means, whatever its case and spacing; the closest spelling wins. Failing that, it is
    /// the one that has `text` as its label or nickname.
    pub fn find(&self, text: &str) -> Option<usize> {
        const SPELLINGS: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, loose_name];
        let index = |spell: fn(&str) -> String| {
            let mut positions: FxHashMap<String, Option<usize>> = FxHashMap::default();
            for (position, name) in self.names.names.iter().enumerate() {
                positions.entry(spell(name)).and_modify(|shared| *shared = None).or_insert(Some(position));
            }
            positions
        };
        let indexes = self.spellings.get_or_init(|| SPELLINGS.map(index));
        SPELLINGS.iter().zip(indexes).find_map(|(spell, positions)| *positions.get(&spell(text))?).or_else(|| {
            let typed = loose_name(text);
            let mut meant = self.other_names().filter(|(name, _)| loose_name(name) == typed).map(|other| other.1);
            meant.next().filter(|&first| meant.all(|other| other == first))
        })
    }

    fn other_names(&self) -> impl Iterator<Item = (&str, usize)> {
        let Names { labels, nicknames, .. } = &*self.names;
        labels.iter().map(Label::words).zip(0..).chain(nicknames.iter().map(|(name, position)| (&**name, *position)))
    }

    /// Returns the variant or the row at `index` as the rules write it.
    pub fn source(&self, index: usize) -> String {
        let name = self.names.names[index].clone();
        if self.names.is_table { Term::Text(name).to_string() } else { name }
    }

    /// Returns the nearest names, or all of them if they are few.
    pub fn suggest(&self, text: &str) -> Option<String> {
        const FEW: usize = 12;
        let names: &[String] = &self.names.names;
        did_you_mean(text, names.iter().chain(self.names.nicknames.iter().map(|it| &it.0)).map(String::as_str))
            .or_else(|| (1..=FEW).contains(&names.len()).then(|| format!("it is one of: {}", names.join(", "))))
    }
}

impl StructType {
    pub fn new(decl: DeclId, name: Arc<str>, fields: Vec<(Label, Type)>) -> StructType {
        let total = |measure: fn(&Type) -> usize| fields.iter().map(|field| measure(&field.1)).sum::<usize>();
        let (width, padded_width) = (total(Type::width), total(Type::padded_width).max(1));
        StructType { decl, name, is_means: false, width, padded_width, fields }
    }

    /// A field's first scalar and its type.
    pub fn field(&self, name: &str) -> Option<(usize, &Type)> {
        let index = self.fields.iter().position(|field| &*field.0 == name)?;
        Some((self.fields[..index].iter().map(|field| field.1.width()).sum(), &self.fields[index].1))
    }
}

impl Size {
    pub fn len(&self) -> usize {
        match self {
            Size::Fixed(len) => *len,
            Size::Keyed(named) => named.len(),
        }
    }

    pub fn index_type(&self) -> Type {
        match self {
            Size::Fixed(_) => Type::Int,
            Size::Keyed(named) => Type::Named(named.clone()),
        }
    }
}

impl Type {
    /// How many scalars hold a value.
    pub fn width(&self) -> usize {
        match self {
            Type::Error | Type::Never | Type::Unit | Type::Mixed(_) | Type::Nothing => 0,
            Type::Struct(layout) => layout.width,
            Type::Array(element, size) => element.width() * size.len(),
            Type::Optional(inner) => 1 + inner.width(),
            Type::Pool(_) => 1 + 2 * POOL_FACES,
            _ => 1,
        }
    }

    /// Returns the width with each empty part counted as one, since such parts still take time to walk.
    pub fn padded_width(&self) -> usize {
        match self {
            Type::Struct(layout) => layout.padded_width,
            Type::Array(element, size) => element.padded_width().saturating_mul(size.len().max(1)),
            Type::Optional(inner) => 1 + inner.padded_width(),
            Type::Pool(_) => self.width(),
            _ => 1,
        }
    }

    pub fn kind(&self) -> Kind {
        if *self == Type::Num { Kind::Num } else { Kind::Int }
    }

    /// Returns the kind of each scalar.
    pub fn kinds(&self) -> Vec<Kind> {
        match self {
            Type::Struct(layout) => layout.fields.iter().flat_map(|field| field.1.kinds()).collect(),
            Type::Array(element, size) => element.kinds().repeat(size.len()),
            Type::Optional(inner) => [vec![Kind::Int], inner.kinds()].concat(),
            Type::Pool(face) => [vec![Kind::Int], [face.kind(), Kind::Int].repeat(POOL_FACES)].concat(),
            other => vec![other.kind(); other.width()],
        }
    }

    pub fn shape(&self, texts: &Texts) -> Shape {
        match self {
            Type::Error | Type::Never | Type::Unit | Type::Mixed(_) | Type::Nothing => Shape::Unit,
            Type::Int => Shape::Int,
            Type::Num => Shape::Num,
            Type::Bool => Shape::Bool,
            Type::Text => Shape::Text(texts.clone()),
            Type::Named(named) => Shape::Named(named.names.clone()),
            Type::Struct(layout) => {
                Shape::Struct(layout.fields.iter().map(|(name, ty)| (name.clone(), ty.shape(texts))).collect())
            }
            Type::Array(element, size) => Shape::Array {
                element: Arc::new(element.shape(texts)),
                len: size.len(),
                keys: size.index_type().named().map(|named| named.names.clone()),
            },
            Type::Pool(face) => Shape::Pool(Arc::new(face.shape(texts))),
            Type::Optional(inner) => Shape::Optional(Arc::new(inner.shape(texts))),
        }
    }

    pub fn named(&self) -> Option<&Arc<NamedType>> {
        if let Type::Named(named) = self { Some(named) } else { None }
    }

    /// Returns the type without its `?`.
    pub fn present(&self) -> &Type {
        if let Type::Optional(inner) = self { inner } else { self }
    }

    /// The type of the mean of such a value. A struct has the means of those fields that are numbers or `Bool`s.
    pub fn mean(&self) -> Option<Type> {
        match self {
            Type::Int | Type::Num | Type::Bool => Some(Type::Num),
            Type::Optional(inner) if inner.is_number() => Some(Type::Optional(Arc::new(Type::Num))),
            Type::Struct(layout) => {
                let flat = layout.fields.iter().filter(|(_, ty)| !matches!(ty, Type::Struct(_)));
                let fields = flat.filter_map(|(name, ty)| Some((name.clone(), ty.mean()?))).collect();
                let means = StructType::new(layout.decl, format!("the means of {}", layout.name).into(), fields);
                Some(Type::Struct(Arc::new(StructType { is_means: true, ..means })))
            }
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Int | Type::Num)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Int | Type::Num | Type::Bool | Type::Text | Type::Named(_))
    }

    /// Tells whether functions may be overloaded on it.
    pub fn is_declared(&self) -> bool {
        matches!(self, Type::Named(_) | Type::Struct(_))
    }

    /// No value of this type ever exists, so it stands for any type.
    pub fn is_wildcard(&self) -> bool {
        matches!(self, Type::Error | Type::Never)
    }

    /// Tells whether a value of this type widens to `target` by itself.
    pub fn fits(&self, target: &Type) -> bool {
        match (self, target) {
            (Type::Error | Type::Never, _) | (_, Type::Error) | (Type::Int, Type::Num) => true,
            (Type::Nothing, Type::Optional(_)) => true,
            (_, Type::Optional(inner)) => self.present().fits(inner),
            (Type::Array(element, size), Type::Array(wanted, wanted_size)) => {
                size == wanted_size && element.fits(wanted)
            }
            _ => self == target,
        }
    }

    /// A value of this type as one of `target`, which it fits; or nothing, if `target` has no value.
    pub fn widen<T: Copy + From<Num>>(&self, scalars: Vec<T>, target: &Type) -> Vec<T> {
        match (self, target) {
            (_, Type::Unit | Type::Mixed(_)) => Vec::new(),
            (Type::Nothing, _) => vec![Num::ZERO.into(); target.width()],
            _ if self.width() == target.width() => scalars,
            (Type::Optional(from), Type::Optional(to)) => {
                [vec![scalars[0]], from.widen(scalars[1..].to_vec(), to)].concat()
            }
            (_, Type::Optional(to)) => [vec![Num::ONE.into()], self.widen(scalars, to)].concat(),
            (Type::Array(from, size), Type::Array(to, _)) => {
                let width = from.width();
                (0..size.len()).flat_map(|index| from.widen(scalars[index * width..][..width].to_vec(), to)).collect()
            }
            _ => scalars,
        }
    }

    /// Returns the narrowest type that both fit.
    pub fn join(&self, other: &Type) -> Option<Type> {
        match (self, other) {
            (Type::Error, _) | (_, Type::Error) => Some(Type::Error),
            _ if other.fits(self) => Some(self.clone()),
            _ if self.fits(other) => Some(other.clone()),
            (Type::Unit | Type::Mixed(_), _) | (_, Type::Unit | Type::Mixed(_)) => None,
            (Type::Nothing, value) | (value, Type::Nothing) => Some(Type::Optional(Arc::new(value.clone()))),
            (Type::Optional(_), _) | (_, Type::Optional(_)) => {
                Some(Type::Optional(Arc::new(self.present().join(other.present())?)))
            }
            (Type::Array(a, size), Type::Array(b, other_size)) if size == other_size => {
                Some(Type::Array(Arc::new(a.join(b)?), size.clone()))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Error => out.write_str("?"),
            Type::Never | Type::Unit | Type::Mixed(_) => out.write_str("no value"),
            Type::Nothing => out.write_str("none"),
            Type::Int | Type::Num | Type::Bool | Type::Text => write!(out, "{self:?}"),
            Type::Named(named) => out.write_str(&named.names.type_name),
            Type::Struct(layout) => out.write_str(&layout.name),
            Type::Array(element, Size::Fixed(len)) => write!(out, "[{element}; {len}]"),
            Type::Array(element, Size::Keyed(named)) => write!(out, "[{element}; {}]", named.names.type_name),
            Type::Pool(face) if **face == Type::Int => out.write_str("Pool"),
            Type::Pool(face) => write!(out, "a pool of {face}"),
            Type::Optional(inner) => write!(out, "{inner}?"),
        }
    }
}
