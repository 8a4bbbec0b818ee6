//! Changes to rules that mostly still parse. Random bytes seldom get as far as the checker.

use std::ops::Range;

/// Operands, split by `¦`. A `@` stands for a word of the input.
const OPERANDS: &str = "@¦@¦@¦@¦0¦(-1)¦0.5¦1e308¦9223372036854775807¦(-9223372036854775807 - 1)¦0d0¦d6¦true¦none¦\"\"¦\
    \"imp\"¦\"{@}\"¦Int¦Num¦Bool¦Text¦[]¦{}¦[@]¦[@, @]¦[@; 0]¦[@; @]¦[_: @]¦[@: @]¦(@..@)¦(@..<@ by @)¦@.@¦@[@]¦@()¦@(@)¦\
    @(@: @)¦@(..@)¦@.@(@)¦(@ ?? @)¦(@ == @)¦(@ < @)¦(@ + @)¦(@ / @)¦(@ // @)¦(@ mod @)¦(@ ^ @)¦(@ and @)¦(not @)¦\
    (return)¦(return @)¦(break)¦(continue)¦{ @ = @; @ }¦{ @ += @ }¦{ var @ = @; @ }¦{ let @: @? = @; @ }¦\
    { while true { }; @ }¦{ for @ in @ { @ }; @ }¦{ choose @ in @; @ }¦{ tally @[@] += @; @ }¦{ say \"{@}\"; @ }¦\
    { show \"a\": @; @ }¦{ row \"a\": @ }¦{ fault \"a\" at @; @ }¦(if @ { @ } else { @ })¦(if true { @ })¦\
    (if let @ = @ { @ } else { @ })¦(match @ { })¦(match @ { @ => @, _ => @ })¦(weighted { })¦(weighted { @ => @ })¦\
    len(@)¦sum(@)¦int(@)¦float(@)¦min(@, @)¦floor(@)¦mean(@)¦most(@)¦dice(@, @)¦lowest(@, @, @)¦original(@)¦\
    @.has(@)¦solve(@)¦sim(@, strategy: @)";
const KEYWORDS: &str = "let var fn mut if else match weighted while for in where choose tally say require and or not \
    mod is struct enum table from strategy claim erratum calc show row";

struct Dice(u32);

impl Dice {
    fn pick<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        options.get((self.0 >> 8) as usize % options.len().max(1)).cloned()
    }
}

/// The text with one name or number replaced by another operand.
pub fn replace_operand(text: &str, seed: u32) -> Option<String> {
    let mut dice = Dice(seed);
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty() && !KEYWORDS.split(' ').any(|keyword| keyword == *word))
        .collect();
    let old: &str = dice.pick(&words)?;
    let start: usize = old.as_ptr().addr() - text.as_ptr().addr();
    let place: Range<usize> = start..start + old.len();
    let form: &str = dice.pick(&OPERANDS.split('¦').collect::<Vec<&str>>())?;
    // Words close by are likelier to be in scope.
    let near: Vec<&str> =
        words.into_iter().filter(|word| word.as_ptr().addr().abs_diff(old.as_ptr().addr()) < 80).collect();
    let mut new: String = String::new();
    for c in form.chars() {
        match c {
            '@' => new += dice.pick(&[Some(old), None])?.or_else(|| dice.pick(&near))?,
            _ => new.push(c),
        }
    }
    Some([&text[..place.start], &new, &text[place.end..]].concat())
}
