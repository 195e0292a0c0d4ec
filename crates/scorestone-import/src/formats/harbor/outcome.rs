//! Whether a trial's reward stands, and how its agent stopped.

use scorestone::record::{AgentError, Blame, Ending, Fault, Outcome, Work};

use crate::base::{Json, Object, outcome_of};

/// The exceptions after which Harbor 0.26 voids a reward, by what they are to us.
const VOIDING: &[(Fault, &str)] = &[
    (Fault::Cancelled, "CancelledError"),
    (Fault::RateLimit, "ApiRateLimitError ApiUsageLimitError BudgetExceededError RateLimitError"),
    (Fault::Authentication, "AgentAuthenticationError AuthenticationError PermissionDeniedError"),
    (
        Fault::Api,
        "APIConnectionError APIError APIResponseValidationError ApiConnectionClosedError ApiConnectionError
         ApiError ApiInternalServerError ApiOverloadedError ApiProviderResourceNotFoundError
         ApiResponseStalledError BadRequestError InternalServerError ModelNotFoundError NetworkConnectionError
         NotFoundError ServiceUnavailableError Timeout UnknownApiError UnprocessableEntityError
         UnsupportedModelParametersError UnsupportedParamsError",
    ),
    (
        Fault::Setup,
        "AgentSetupTimeoutError DspyImportError EnvironmentStartTimeoutError GKEExecStreamClosedError
         GKEPodNotFoundError HealthcheckError MemoryLimitExceededError MissingExtraError RuntimeRequestError
         SSHAccessError SandboxBuildFailedError SandboxLikelyOutOfMemoryError
         ServiceOperationsUnsupportedError VercelScopeError",
    ),
    (
        Fault::Verifier,
        "AddTestsDirError DownloadVerifierDirError RegradeError RewardFileEmptyError RewardFileNotFoundError
         VerifierOutputParseError VerifierTimeoutError",
    ),
];

/// The exception for an agent's command that failed in a way which Harbor did not recognise.
const FAILED_COMMAND: &str = "NonZeroAgentExitCodeError";

/// The trial's own exception, then those of its steps.
pub(super) fn exceptions<'j>(result: &Object<'j>) -> impl Iterator<Item = Json<'j>> {
    let of_steps = result.get("step_results").items().map(|step| step.get("exception_info"));
    [result.get("exception_info")].into_iter().chain(of_steps).filter(|exception| !exception.is_null())
}

pub(super) fn rewards<'j>(result: &Object<'j>) -> Object<'j> {
    result.get("verifier_result").get("rewards").object()
}

pub(super) fn outcome(result: &Object<'_>, reward: Option<f64>) -> Outcome {
    let voiding = exceptions(result).find(|exception| voids(result, *exception));
    let stands = result.get("reward_valid").flag().unwrap_or(voiding.is_none());
    match (outcome_of(None, reward.filter(|_| stands)), voiding.or_else(|| exceptions(result).next())) {
        (Outcome::Fault(_), Some(exception)) => Outcome::Fault(fault(result, exception)),
        (outcome, _) => outcome,
    }
}

/// Harbor keeps the first exception of a trial or step, so one of the verifier follows an agent that finished.
pub(super) fn ending(result: &Object<'_>) -> Option<Ending> {
    let Some(exception) = exceptions(result).next() else {
        let has_run =
            ["agent_execution", "agent_result", "step_results"].map(|key| !result.get(key).is_null());
        return has_run.contains(&true).then_some(Ending::Finished);
    };
    let kind = exception.get("exception_type").text();
    let was_at_work = !result.get("agent_execution").is_null() && result.get("verifier").is_null();
    match (blame(result, exception), listed(exception)) {
        _ if kind == "AgentTimeoutError" => Some(Ending::Timeout),
        (_, Some(Fault::Cancelled | Fault::Setup)) => None,
        (_, Some(Fault::Verifier)) => (kind != "RegradeError").then_some(Ending::Finished),
        (Blame::Candidate(ending @ (Ending::Limit | Ending::Finished)), _) => Some(ending),
        // Any other exception may as well be the harness's, before or after the agent's work.
        (_, listed) => (listed.is_some() || kind == FAILED_COMMAND || was_at_work).then_some(Ending::Crashed),
    }
}

fn listed(exception: Json<'_>) -> Option<Fault> {
    let kind = exception.get("exception_type").text();
    VOIDING.iter().find(|(_, kinds)| kinds.split_whitespace().any(|it| it == kind)).map(|(fault, _)| *fault)
}

/// Whose failure an exception is. Earlier releases of Harbor name fewer kinds, so its text counts too.
fn blame(result: &Object<'_>, exception: Json<'_>) -> Blame {
    let listed = listed(exception);
    if let Some(fault) = listed.filter(|fault| *fault != Fault::Api) {
        return Blame::Elsewhere(fault);
    }
    let message = exception.get("exception_message").text();
    let kinds = vec![exception.get("exception_type").text().into_owned()];
    let from_provider = listed.is_some();
    // The text of a failed command starts with the command, which has the task's own words in it.
    let streams = message.rsplit_once("\nstdout: ").and_then(|(_, rest)| rest.rsplit_once("\nstderr: "));
    let Some((stdout, stderr)) = streams else {
        let words = if from_provider { message.into_owned() } else { String::new() };
        return AgentError { kinds, words, status: None, from_provider }.blame(Work::Unknown);
    };
    let has_tokens = result.get("agent_result").get("n_output_tokens").count() > Some(0);
    let work = if has_tokens || message.contains("truncated]") { Work::Begun } else { Work::Unknown };
    // Early releases kept only the start of long output, which says nothing of how it ended.
    let with_an_end =
        [stdout, stderr].into_iter().filter(|output| !output.trim_end().ends_with("[truncated]"));
    let words = with_an_end.map(|output| AgentError::in_output(output).words + "\n").collect();
    AgentError { kinds, words, status: None, from_provider }.blame(work)
}

fn voids(result: &Object<'_>, exception: Json<'_>) -> bool {
    let stated = ["policy", "policy_override"].map(|key| exception.get(key).get("has_valid_reward").flag());
    stated[0]
        .or(stated[1])
        .map_or_else(|| matches!(blame(result, exception), Blame::Elsewhere(_)), |valid| !valid)
}

fn fault(result: &Object<'_>, exception: Json<'_>) -> Fault {
    let told = Fault::of_error(
        &["exception_type", "exception_message"].map(|key| exception.get(key).text()).join(" "),
    );
    match (listed(exception), blame(result, exception)) {
        // Some providers answer a wrong key or a spent quota with a bad request.
        (Some(Fault::Api), _) if matches!(told, Fault::Authentication | Fault::RateLimit) => told,
        (Some(fault), _) | (None, Blame::Elsewhere(fault)) => fault,
        (None, Blame::Candidate(_)) => told,
    }
}
