//! The trials that a job meant to run. Harbor gives a trial its id only when it starts it, so a plan is a
//! number of repetitions for each agent and task.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use scorestone::record::Environment;

use super::subject::{Configured, Task};
use super::trial::Trial;
use crate::base::{Json, Object, Out, Profile, Unreadable, check_plan};

/// An agent, as the index of its first trial, with a task.
type Pair = (usize, Task);

/// A trial's name has at most this many characters of its task's.
const NAME_IN_TRIAL: usize = 32;

pub(super) struct Plan<'a> {
    trials: &'a [Trial],
    agents: BTreeMap<&'a Configured, usize>,
    repetitions: BTreeMap<Pair, u32>,
}

impl<'a> Plan<'a> {
    /// A lock file lists every trial. Without one, the configuration gives the repetitions and some of the
    /// tasks, and the trials that were started give more.
    pub(super) fn of(
        trials: &'a [Trial],
        config: &Object<'_>,
        lock: &Object<'_>,
        result: &Object<'_>,
        unfinished: &[Vec<u8>],
    ) -> Result<Self, Unreadable> {
        let agents =
            trials.iter().enumerate().rev().map(|(index, it)| (&it.subject.configured, index)).collect();
        let mut plan = Self { trials, agents, repetitions: BTreeMap::new() };
        let mut pairs: Vec<_> =
            lock.get("trials").items().filter_map(|it| plan.configured(&it.object())).collect();
        let is_locked = !pairs.is_empty();
        if !is_locked {
            let started: Vec<_> = unfinished.iter().filter_map(|config| Object::parse(config).ok()).collect();
            pairs.extend(trials.iter().map(|trial| plan.pair_of(trial)));
            pairs.extend(started.iter().filter_map(|config| plan.configured(config)));
            pairs.extend(plan.only_in_statistics(result, &started));
        }
        pairs.into_iter().for_each(|pair| *plan.repetitions.entry(pair).or_default() += 1);
        let is_whole = result.get("n_total_trials").count().is_some_and(|total| total <= trials.len() as u64);
        if is_locked || is_whole || config.keys().next().is_none() {
            return Ok(plan);
        }

        let listed = config.get("tasks").items().filter_map(Task::configured);
        let tasks: BTreeSet<_> =
            plan.repetitions.keys().map(|(_, task)| task.clone()).chain(listed).collect();
        let attempts = config.get("n_attempts").count().unwrap_or(1);
        check_plan(attempts.saturating_mul((tasks.len() * plan.agents.len()) as u64))?;
        for &agent in plan.agents.values() {
            for task in &tasks {
                let planned = plan.repetitions.entry((agent, task.clone())).or_default();
                *planned = (*planned).max(attempts as u32);
            }
        }
        Ok(plan)
    }

    fn pair_of(&self, trial: &Trial) -> Pair {
        (self.agents[&trial.subject.configured], trial.subject.task.clone())
    }

    /// A lock file spells some settings otherwise than a trial does, so a sole likeness is a match too.
    fn configured(&self, trial: &Object<'_>) -> Option<Pair> {
        let agent = Configured::of(trial);
        let alike = self.agents.iter().filter(|(known, _)| known.resembles(&agent)).map(|(_, index)| index);
        let index = self.agents.get(&agent).or_else(|| alike.exactly_one().ok())?;
        Some((*index, Task::configured(trial.get("task"))?))
    }

    /// The trials that the job's statistics name, and whose folders are gone.
    fn only_in_statistics(&self, result: &Object<'_>, started: &[Object<'_>]) -> Vec<Pair> {
        let names = self.trials.iter().map(|trial| trial.name.clone());
        let mut known: BTreeSet<_> =
            names.chain(started.iter().filter_map(|it| it.get("trial_name").name())).collect();
        let stem = |name: &str| name.rsplit_once("__").map(|(stem, _)| stem.to_owned());
        let tasks: BTreeMap<_, _> =
            self.trials.iter().map(|trial| (stem(&trial.name), &trial.subject.task)).collect();
        let mut pairs = Vec::new();
        for (key, statistics) in result.get("stats").get("evals").object().iter() {
            let Some(first) = self.trials.iter().find(|trial| trial.subject.statistics_key == key) else {
                continue;
            };
            let (agent, Task { dataset, .. }) = self.pair_of(first);
            let mut lists = statistics.get("reward_stats").values();
            lists.push(statistics.get("exception_stats"));
            let named = lists.into_iter().flat_map(Json::values).flat_map(Json::items).filter_map(Json::name);
            for stem in named.filter(|name| known.insert(name.clone())).map(|name| stem(&name)) {
                let seen = tasks.get(&stem).map(|&task| task.clone());
                let whole = stem.filter(|stem| stem.chars().count() < NAME_IN_TRIAL - 1);
                let task = seen.or(whole.map(|name| Task { dataset: dataset.clone(), name }));
                pairs.extend(task.map(|task| (agent, task)));
            }
        }
        pairs
    }

    /// Tells `out` of the pairs that lack trials, and returns how many they lack.
    pub(super) fn tell_missing(&self, profiles: &[Profile], out: &mut Out<'_>) -> u64 {
        let held = (0..self.trials.len()).into_group_map_by(|&index| self.pair_of(&self.trials[index]));
        let environments: BTreeMap<_, _> =
            self.trials.iter().map(|trial| (&trial.subject.task, &trial.subject.environment)).collect();
        let mut missing = 0;
        for (pair @ (agent, task), planned) in &self.repetitions {
            let held = held.get(pair).map_or(&[][..], Vec::as_slice);
            let lacking = planned.saturating_sub(held.len() as u32);
            if lacking > 0 {
                let candidate = &profiles[*held.first().unwrap_or(agent)].candidate;
                let own =
                    held.iter().filter(|index| profiles[**index].candidate == *candidate).count() as u32;
                let environment =
                    environments.get(task).map_or_else(|| self.unseen(task), |&seen| seen.clone());
                out.at_least(candidate.clone(), environment, own + lacking);
                missing += u64::from(lacking);
            }
        }
        missing
    }

    /// What a task will be called once it has run: with an organisation, if its neighbours named one.
    fn unseen(&self, task: &Task) -> Environment {
        let neighbour =
            self.trials.iter().map(|trial| &trial.subject).find(|it| it.task.dataset == task.dataset);
        let organisation = neighbour.and_then(|it| it.environment.name.rsplit_once('/'));
        let name = match organisation.filter(|_| !task.name.contains('/')) {
            Some((organisation, _)) => format!("{organisation}/{}", task.name),
            None => task.name.clone(),
        };
        Environment { benchmark: task.dataset.as_deref().map(Arc::from), name: name.into(), digest: None }
    }
}
