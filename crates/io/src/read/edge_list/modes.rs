//! Whether the two columns of an edge list number one set of nodes or two, as users and movies are.

use crate::read::table::header::word;

/// Nouns for nodes. Those in one list can name the same nodes, as a user and a friend do, and those in two cannot.
const KINDS: [&str; 16] = [
    "user uid person people customer client member account author actor director student teacher employee manager patient doctor \
     player reviewer reader viewer listener buyer seller voter donor researcher scientist inventor developer contributor editor friend \
     follower followee contact coauthor colleague supervisor mentor advisor payer payee caller callee participant",
    "item iid product sku asin isbn movie film book song track album anime game video show recipe app business restaurant hotel",
    "paper article publication document doc patent reference citation page post tweet thread question answer news",
    "tag hashtag keyword word term topic category genre skill ingredient",
    "group club team company firm organization organisation institution board committee community forum subreddit",
    "event meeting session course conference project repo repository bill",
    "order basket transaction invoice cart",
    "venue place location store shop site city country",
    "gene protein mirna",
    "disease phenotype symptom",
    "drug compound chemical",
    "plant flower",
    "pollinator bee",
    "artist band",
    "playlist",
    "sample cell",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Modes {
    One,
    Two,
    /// The header names two kinds of thing. Ids that occur in both columns are different nodes.
    Named,
    /// The header has two words of which that cannot be told.
    Unknown,
}

impl Modes {
    /// What the names of the two columns say.
    pub fn of(names: [&[u8]; 2]) -> Self {
        let [first, second] = names.map(noun);
        let kind = |noun: &str| {
            let is_it = |known: &str| {
                noun.strip_suffix(known).or_else(|| noun.strip_suffix('s')?.strip_suffix(known))
            };
            // A longer word may be qualified, as in `citedpaper`.
            let has = |words: &&str| {
                words
                    .split(' ')
                    .any(|known| is_it(known).is_some_and(|rest| rest.is_empty() || known.len() > 3))
            };
            KINDS.iter().position(has)
        };
        match (kind(&first), kind(&second)) {
            (Some(first), Some(second)) if first != second => Self::Named,
            (Some(_), Some(_)) => Self::One,
            _ if first == second || first.len().min(second.len()) < 3 => Self::One,
            _ => Self::Unknown,
        }
    }
}

/// A column's name without digits, and without an ending such as `id`.
fn noun(name: &[u8]) -> String {
    let word = word(name).replace(|character: char| character.is_ascii_digit(), "");
    let endings = ["ids", "id", "idx", "index", "name", "title", "code", "key", "number"];
    let stem = endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() > 1));
    stem.unwrap_or(&word).to_owned()
}

/// Whether a field is a noun for nodes, such as `user_id`, and not the name of one, such as `user7`.
pub fn names_a_kind(field: &[u8]) -> bool {
    !field.iter().any(u8::is_ascii_digit)
        && KINDS.iter().flat_map(|words| words.split(' ')).any(|known| known == noun(field))
}
