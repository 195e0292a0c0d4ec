//! Whether a trial's reward stands.

use scorestone::record::{Fault, Outcome};

use crate::base::{Json, Object, outcome_of};

/// The exceptions after which Harbor 0.26 voids a reward, by what they are to us. After any other it stands.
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

/// The trial's own exception, then those of its steps.
pub(super) fn exceptions<'j>(result: &Object<'j>) -> impl Iterator<Item = Json<'j>> {
    let of_steps = result.get("step_results").items().map(|step| step.get("exception_info"));
    [result.get("exception_info")].into_iter().chain(of_steps).filter(|exception| !exception.is_null())
}

pub(super) fn rewards<'j>(result: &Object<'j>) -> Object<'j> {
    result.get("verifier_result").get("rewards").object()
}

pub(super) fn outcome(result: &Object<'_>, reward: Option<f64>) -> Outcome {
    let voiding = exceptions(result).find(|exception| voids(*exception));
    let stands = result.get("reward_valid").flag().unwrap_or(voiding.is_none());
    match (outcome_of(None, reward.filter(|_| stands)), voiding.or_else(|| exceptions(result).next())) {
        (Outcome::Fault(_), Some(exception)) => Outcome::Fault(fault(exception)),
        (outcome, _) => outcome,
    }
}

fn listed(exception: Json<'_>) -> Option<Fault> {
    let kind = exception.get("exception_type").text();
    VOIDING.iter().find(|(_, kinds)| kinds.split_whitespace().any(|it| it == kind)).map(|(fault, _)| *fault)
}

fn voids(exception: Json<'_>) -> bool {
    let stated = ["policy", "policy_override"].map(|key| exception.get(key).get("has_valid_reward").flag());
    stated[0].or(stated[1]).map_or_else(|| listed(exception).is_some(), |valid| !valid)
}

fn fault(exception: Json<'_>) -> Fault {
    let told = Fault::of_error(
        &["exception_type", "exception_message"].map(|key| exception.get(key).text()).join(" "),
    );
    match listed(exception) {
        // Some providers answer a wrong key or a spent quota with a bad request.
        Some(Fault::Api) if matches!(told, Fault::Authentication | Fault::RateLimit) => told,
        listed => listed.unwrap_or(told),
    }
}
