//! A quick look at a source, spread over its channels.

use std::ops::Range;

use super::{Body, Channel, Gaps, Page};
use crate::time::Moment;

/// What one sample is to hold. A source may give more than `posts`, so as to spread them.
pub struct Sample<'a> {
    pub channels: &'a [Channel],
    pub dates: Range<Moment>,
    pub posts: usize,
    /// Whether the person with this id needs no looking up.
    pub is_known: &'a dyn Fn(&str) -> bool,
}

pub struct Sampled {
    /// Whether nothing was left unread.
    pub is_whole: bool,
    pub gaps: Gaps,
}

impl Page {
    pub fn posts(&self) -> usize {
        self.records.iter().filter(|record| matches!(record.body, Body::Post(_))).count()
    }
}

/// Reorders `items` so that any number of the first are spread over all of
/// them: the last, the middle, the quarters and so on.
pub fn spread<T>(items: impl IntoIterator<Item = T, IntoIter: DoubleEndedIterator>) -> Vec<T> {
    let mut items: Vec<(usize, T)> = items.into_iter().rev().enumerate().collect();
    items.sort_by_key(|(index, _)| index.reverse_bits());
    items.into_iter().map(|(_, item)| item).collect()
}

/// The first of each list, then the second of each, and so on.
pub fn in_turn<T>(lists: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> Vec<T> {
    let mut items: Vec<(usize, T)> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    items.sort_by_key(|(turn, _)| *turn);
    items.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_few_are_far_apart_and_none_is_lost() {
        assert_eq!(spread(1..=8), [8, 4, 6, 2, 7, 3, 5, 1]);
        assert_eq!(spread(1..=3), [3, 1, 2]);
    }

    #[test]
    fn a_short_list_gives_up_its_turns() {
        assert_eq!(in_turn([vec![1, 2, 3], vec![], vec![4]]), [1, 4, 2, 3]);
    }
}
