//! A generated workspace of realistic size, and the fewest calls in which it can be read.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::fiction::{full_name, sentence, skewed};
use super::output::{Output, string};
use super::slack::{HISTORY, MEMBERS, Paging, REPLIES, USER_INFO};
use super::workspace::{Channel, DAY, Kind, Member, Posted, Ts, Workspace};

const LISTED_MEMBERS: usize = 2_000;
const OUTSIDERS: usize = 20;
const CHANNELS: usize = 40;
const MESSAGES: u32 = 30_000;
const DAYS: u32 = 180;
const DEFAULT_LOOKBACK_DAYS: u32 = 30;

/// 2,000 members, 40 channels and 30,000 messages over 180 days, with about 1,700 threads.
pub fn workspace() -> Workspace {
    let rng = &mut Rng::with_seed(1);
    let mut workspace = Workspace::empty();
    workspace.api.paging = Paging::Full;
    for index in 0..LISTED_MEMBERS + OUTSIDERS {
        let (given, family) = full_name(rng);
        let member = Member::new(&format!("U0{index:09}"), &format!("{given} {family}"));
        workspace.members.push(Member { is_outsider: index >= LISTED_MEMBERS, ..member });
    }
    for index in 0..CHANNELS {
        workspace.add_channel(&format!("C0{index:09}"), &format!("topic-{index}"), Kind::Public);
    }
    let mut threads = Vec::new();
    for _ in 0..MESSAGES {
        workspace.pass(DAY * DAYS / MESSAGES);
        if threads.is_empty() || rng.u8(..4) > 0 {
            let message = post(&mut workspace, rng);
            if rng.u8(..12) == 0 {
                threads.push(message);
            }
        } else {
            let recent = threads.len() - 1 - skewed(rng, threads.len().min(20));
            reply(&mut workspace, rng, threads[recent]);
        }
    }
    workspace
}

/// A day passes, with 200 new messages, 26 replies to messages of any age, 10 edits of top-level
/// messages and 10 deletions.
pub fn live_a_day(workspace: &mut Workspace) {
    let rng = &mut Rng::with_seed(2);
    let mut all: Vec<_> = workspace.messages().map(|(id, message)| (id, message.parent)).collect();
    rng.shuffle(&mut all);
    let (doomed, others) = all.split_at(10);
    let mut top_level = others.iter().filter(|(_, parent)| parent.is_none()).map(|&(id, _)| id);
    workspace.pass(DAY);
    for _ in 0..200 {
        post(workspace, rng);
    }
    for parent in top_level.by_ref().take(26) {
        reply(workspace, rng, parent);
    }
    for message in top_level.take(10) {
        workspace.edit(message, &sentence(rng, 12));
    }
    for &(message, _) in doomed {
        workspace.delete(message);
    }
}

fn post(workspace: &mut Workspace, rng: &mut Rng) -> Posted {
    let channel = workspace.channels[skewed(rng, CHANNELS)].id.clone();
    workspace.post(&channel, &anyone(workspace, rng), &sentence(rng, 12))
}

fn reply(workspace: &mut Workspace, rng: &mut Rng, parent: Posted) {
    workspace.reply(parent, &anyone(workspace, rng), &sentence(rng, 8));
}

fn anyone(workspace: &Workspace, rng: &mut Rng) -> String {
    workspace.members[rng.usize(..workspace.members.len())].id.clone()
}

/// By method, the fewest calls that take a reader from `known` to `workspace` with the default
/// lookback: one for each full page of members, channels and history in range, each changed thread
/// in range, and each unknown person.
pub fn minimum_calls(
    workspace: &Workspace,
    known: Option<&Workspace>,
) -> BTreeMap<&'static str, usize> {
    let oldest = known.map(|known| Ts(known.now.0 - DAY * DEFAULT_LOOKBACK_DAYS));
    let in_range = |ts: &Ts| Some(*ts) > oldest;
    let (mut history, mut replies) = (0, 0);
    for (index, Channel { messages, threads, .. }) in workspace.channels.iter().enumerate() {
        let shown = messages.iter().filter(|(ts, message)| in_range(ts) && message.is_in_history());
        history += shown.count().div_ceil(999).max(1);
        let known = |ts| known?.channels[index].threads.get(ts);
        replies +=
            threads.iter().filter(|&(ts, now)| in_range(ts) && known(ts) != Some(now)).count();
    }
    let known_outsiders = known.map(outsiders_who_spoke).unwrap_or_default();
    let listed = workspace.members.iter().filter(|member| !member.is_outsider).count();
    BTreeMap::from([
        (MEMBERS, listed.div_ceil(1000)),
        ("users.conversations", workspace.channels.len().div_ceil(999)),
        (HISTORY, history),
        (REPLIES, replies),
        (USER_INFO, outsiders_who_spoke(workspace).difference(&known_outsiders).count()),
    ])
}

fn outsiders_who_spoke(workspace: &Workspace) -> BTreeSet<&str> {
    let senders: BTreeSet<_> =
        workspace.messages().filter_map(|(_, message)| message.fields["user"].as_str()).collect();
    let outsiders = workspace.members.iter().filter(|member| member.is_outsider);
    outsiders.map(|member| member.id.as_str()).filter(|id| senders.contains(id)).collect()
}

/// How many messages the destination lacks, has out of date, or should no longer have.
pub fn differences(workspace: &Workspace, output: &Output) -> usize {
    let at_slack = workspace.messages().map(|(posted, message)| {
        let edited = message.fields["edited"]["ts"].as_str().and_then(Ts::parse);
        (posted.ts.rfc3339(), edited.map(Ts::rfc3339))
    });
    let delivered = output.rows("chat_message").into_iter().map(|row| {
        (string(&row["sent_at"]).to_owned(), row["edited_at"].as_str().map(str::to_owned))
    });
    BTreeSet::from_iter(at_slack).symmetric_difference(&delivered.collect()).count()
}
