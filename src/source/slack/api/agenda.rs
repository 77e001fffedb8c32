//! Decides which call to make next. It does no I/O.
//!
//! Slack's limits are per method, so history, replies and look-ups each have a
//! lane with a few calls in flight. What is due comes first; a lane that has
//! run dry then spends its sweep budget.

use std::{collections::VecDeque, time::Duration};

use foldhash::HashSet;

use super::{
    history::{Step, Walk},
    position::Position,
    sweep::Sweep,
};
use crate::{
    progress::{Event, Observer},
    source::{Held, Plan, Record, ThreadState},
    time::Moment,
};

const IN_FLIGHT_PER_METHOD: usize = 4;
/// A message can take a moment to show in history.
const SETTLING_TIME: Duration = Duration::from_secs(60);
/// What an interrupted run read is not read again if it is younger than this.
const RESUMABLE_FOR: Duration = Duration::from_secs(60 * 60);
/// Failed calls in a row after which a channel, or Slack as a whole, is left until the next run.
const MOST_CHANNEL_FAILURES: u32 = 4;
const MOST_FAILURES: u32 = 20;

/// A channel is given by its index in the plan.
pub enum Task {
    History { channel: usize, walk: Walk, is_sweep: bool },
    Thread { channel: usize, thread: Moment },
    Person(String),
}

impl Task {
    fn lane(&self) -> usize {
        match self {
            Self::History { .. } => HISTORY,
            Self::Thread { .. } => THREADS,
            Self::Person(_) => PEOPLE,
        }
    }

    fn channel(&self) -> Option<usize> {
        match self {
            Self::History { channel, .. } | Self::Thread { channel, .. } => Some(*channel),
            Self::Person(_) => None,
        }
    }
}

const HISTORY: usize = 0;
const THREADS: usize = 1;
const PEOPLE: usize = 2;

#[derive(Default)]
struct Lane {
    waiting: VecDeque<Task>,
    in_flight: usize,
}

pub struct Agenda<'a> {
    pub positions: Vec<Position>,
    lanes: [Lane; 3],
    known_people: HashSet<String>,
    lookback: Duration,
    sweep: Sweep,
    history_sweeps_left: u32,
    thread_sweeps_left: u32,
    failures_in_a_row: u32,
    observer: &'a dyn Observer,
}

impl<'a> Agenda<'a> {
    pub fn new(plan: &Plan<'_>, mut held: Held, now: Moment, observer: &'a dyn Observer) -> Self {
        let fresh_since =
            held.interrupted_at.map_or(now, |start| start.clamp(now.minus(RESUMABLE_FOR), now));
        let positions = plan
            .channels
            .iter()
            .map(|channel| held.channels.remove(&channel.id).unwrap_or_default());
        let mut agenda = Self {
            positions: positions.map(Position::new).collect(),
            lanes: Default::default(),
            known_people: held.known_people,
            lookback: plan.lookback + SETTLING_TIME,
            sweep: Sweep { dates: plan.dates.clone(), now, fresh_since },
            history_sweeps_left: plan.sweep_calls,
            thread_sweeps_left: plan.sweep_calls,
            failures_in_a_row: 0,
            observer,
        };
        held.unknown_people.iter().for_each(|id| agenda.look_up(id));
        (0..plan.channels.len()).for_each(|channel| agenda.begin(channel));
        agenda
    }

    /// A call that may start now. Report its end with [`Self::landed`].
    pub fn next_task(&mut self) -> Option<Task> {
        self.plan_sweeps();
        loop {
            let has_room = |lane: &&mut Lane| lane.in_flight < IN_FLIGHT_PER_METHOD;
            let task =
                self.lanes.iter_mut().filter(has_room).find_map(|lane| lane.waiting.pop_front())?;
            match task.channel().filter(|&channel| self.is_given_up(channel)) {
                Some(channel) => {
                    self.positions[channel]
                        .gap
                        .get_or_insert_with(|| "Slack stopped answering".to_owned());
                    self.observer.on(Event::Done(1));
                }
                None => {
                    self.lanes[task.lane()].in_flight += 1;
                    return Some(task);
                }
            }
        }
    }

    /// `gap` says why the call failed, if it did.
    pub fn landed(&mut self, task: &Task, gap: Option<String>) {
        self.lanes[task.lane()].in_flight -= 1;
        self.observer.on(Event::Done(1));
        let Some(position) = task.channel().map(|channel| &mut self.positions[channel]) else {
            return;
        };
        for failures in [&mut self.failures_in_a_row, &mut position.failures_in_a_row] {
            *failures = if gap.is_some() { *failures + 1 } else { 0 };
        }
        if gap.is_some() {
            position.gap = gap;
        }
    }

    /// Takes in a page of history, and returns the threads that it makes owed.
    pub fn saw_history(
        &mut self,
        channel: usize,
        step: &Step,
        records: &[Record],
        read_at: Moment,
    ) -> Vec<Moment> {
        let position = &mut self.positions[channel];
        position.held.coverage.record(step.covered.clone(), read_at);
        let mut changed = position.changed_threads(records, step.complete.clone());
        changed.retain(|&thread| {
            self.sweep.dates.contains(&thread) && self.read_thread(channel, thread)
        });
        changed
    }

    /// Goes on with a walk while it is in what is due, and else jumps or stops.
    pub fn resume(&mut self, channel: usize, walk: Walk, is_sweep: bool) {
        let Sweep { dates, fresh_since, .. } = &self.sweep;
        let position = &mut self.positions[channel];
        let due = position.held.coverage.latest_unsettled(
            dates.start..walk.left.end,
            self.lookback,
            *fresh_since,
        );
        let is_due_next =
            |due: &std::ops::Range<Moment>| due.end == walk.left.end && !walk.left.is_empty();
        let walk = match due.filter(|_| !is_sweep) {
            Some(due) if is_due_next(&due) => walk,
            Some(due) => Walk::new(due),
            None if walk.has_stalled() => {
                self.history_sweeps_left = self.history_sweeps_left.saturating_sub(1);
                walk
            }
            None => {
                (position.parked, position.is_walking) = (Some(walk), false);
                return;
            }
        };
        self.add(Task::History { channel, walk, is_sweep });
    }

    pub fn look_up(&mut self, id: &str) {
        if self.known_people.insert(id.to_owned()) {
            self.add(Task::Person(id.to_owned()));
        }
    }

    pub fn cap_sweeps(&mut self, calls: u32) {
        self.history_sweeps_left = self.history_sweeps_left.min(calls);
        self.thread_sweeps_left = self.thread_sweeps_left.min(calls);
    }

    pub fn add(&mut self, task: Task) {
        if let Task::History { channel, .. } = task {
            self.positions[channel].is_walking = true;
        }
        self.observer.on(Event::Planned(1));
        self.lanes[task.lane()].waiting.push_back(task);
    }

    fn begin(&mut self, channel: usize) {
        let (held, dates) = (&self.positions[channel].held, self.sweep.dates.clone());
        let owed = held
            .threads
            .range(dates.clone())
            .filter(|(_, thread)| thread.state == ThreadState::Owed);
        let mut owed: Vec<Moment> = owed.map(|(start, _)| *start).collect();
        // Threads that always fail must not starve the same others in every run.
        fastrand::shuffle(&mut owed);

        if let Some(due) = held.coverage.latest_unsettled(dates.clone(), self.lookback, Moment::END)
        {
            // The rest of a page is free, so with a sweep to follow the walk has no floor.
            let floor = if self.history_sweeps_left > 0 { dates.start } else { due.start };
            self.add(Task::History { channel, walk: Walk::new(floor..due.end), is_sweep: false });
        }
        for thread in owed {
            self.read_thread(channel, thread);
        }
    }

    fn read_thread(&mut self, channel: usize, thread: Moment) -> bool {
        let is_new = self.positions[channel].visit(thread);
        if is_new {
            self.add(Task::Thread { channel, thread });
        }
        is_new
    }

    fn plan_sweeps(&mut self) {
        let history = &self.lanes[HISTORY];
        if !history.waiting.is_empty() || history.in_flight >= IN_FLIGHT_PER_METHOD {
            return;
        }
        if let Some((channel, walk)) = self.next_history_sweep() {
            self.history_sweeps_left -= 1;
            self.add(Task::History { channel, walk, is_sweep: true });
        } else if history.in_flight == 0
            && self.lanes[THREADS].waiting.is_empty()
            && self.thread_sweeps_left > 0
        {
            // Only now is it known which threads the run reads anyway.
            let budget = std::mem::take(&mut self.thread_sweeps_left) as usize;
            let healthy =
                self.positions.iter().enumerate().filter(|(_, position)| position.gap.is_none());
            for (channel, thread) in self.sweep.threads(healthy, budget) {
                self.read_thread(channel, thread);
            }
        }
    }

    fn next_history_sweep(&self) -> Option<(usize, Walk)> {
        if self.history_sweeps_left == 0 {
            return None;
        }
        let healthy =
            self.positions.iter().enumerate().filter(|(_, position)| position.gap.is_none());
        let stale = healthy.filter_map(|(channel, position)| {
            Some((channel, position, self.sweep.history(&position.held)?))
        });
        let (channel, position, (_, range)) =
            stale.max_by(|(.., (a, _)), (.., (b, _))| a.total_cmp(b))?;
        // The budget waits for the most urgent channel, or a busy one would never get its share.
        if position.is_walking {
            return None;
        }
        let parked = position.parked.clone().filter(|walk| walk.left == range);
        Some((channel, parked.unwrap_or_else(|| Walk::new(range))))
    }

    fn is_given_up(&self, channel: usize) -> bool {
        self.failures_in_a_row >= MOST_FAILURES
            || self.positions[channel].failures_in_a_row >= MOST_CHANNEL_FAILURES
    }
}
