package llm

import (
	"errors"
	"slices"
	"strings"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
)

// knownError is a Bedrock error that has a specific remedy.
type knownError struct {
	// patterns are looked for in the lower-cased code and message.
	patterns        []string
	message, remedy string
	providerWide    bool
	cause           cause
}

// knownErrors are tried in order. Marketplace's error also says "not authorized", so it
// comes before IAM's.
var knownErrors = []knownError{
	{
		patterns: []string{"on-demand throughput"}, message: "this model needs an inference profile",
		remedy: "use a profile's id, such as global.{model} or us.{model}; `aws bedrock list-inference-profiles --region {region}` lists them",
		cause:  causeUnknownModel,
	},
	{
		patterns: []string{"end of its life", "marked by provider as legacy", "model identifier is invalid"}, message: "this model id is retired or unknown",
		remedy: "choose a current one from `aws bedrock list-inference-profiles --region {region}`",
		cause:  causeUnknownModel,
	},
	{
		patterns: []string{"aws-marketplace:", "invalid_payment_instrument"}, message: "the account has no Marketplace subscription to this model",
		remedy: "have someone with aws-marketplace:Subscribe and aws-marketplace:ViewSubscriptions call the model once; the account needs a valid payment method",
	},
	{
		patterns: []string{"use case details"}, message: "Anthropic's use case form has not been sent",
		remedy: "open the model in the Bedrock console's catalog, submit the form, and wait some minutes",
	},
	{
		patterns: []string{"service control policy"}, message: "a service control policy of the organisation forbids it",
		remedy: "ask its administrator to allow bedrock:InvokeModel in each region that the profile routes to, or use a profile within the allowed regions",
	},
	{
		patterns: []string{"not authorized to perform: bedrock:"}, message: "the IAM policy does not allow it",
		remedy: "allow bedrock:InvokeModel and bedrock:InvokeModelWithResponseStream on {resource}; " +
			"a policy must name the inference profile, and the foundation model in every region that it routes to",
	},
	{
		patterns: []string{"too many tokens per day"}, message: "the daily token quota is spent, or is zero",
		remedy: "if this account has used nothing today its quota is probably zero: ask for more in Service Quotas, under Amazon Bedrock in {region}",
	},
	{
		patterns: []string{"unrecognizedclient", "expiredtoken", "invalidsignature", "api key"}, message: "the AWS credentials were refused",
		remedy: "run `aws sso login` or `aws configure`, or store a new Bedrock API key in Settings", providerWide: true,
		cause: causeAWSCredentialsRefused,
	},
}

// bedrockFailure adds a remedy to an AWS API error, and keeps AWS's own message.
func bedrockFailure(err error, region, model string) error {
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return err
	}
	awsMessage := refusal.ErrorCode() + ": " + refusal.ErrorMessage()
	resource := "this model"
	if _, rest, named := strings.Cut(awsMessage, "on resource: "); named {
		resource, _, _ = strings.Cut(rest, " ")
	}
	for _, w := range knownErrors {
		if slices.ContainsFunc(w.patterns, func(pattern string) bool { return strings.Contains(strings.ToLower(awsMessage), pattern) }) {
			remedy := strings.NewReplacer("{model}", model, "{region}", region, "{resource}", resource).Replace(w.remedy)
			return &failure{cause: w.cause, message: w.message + " (" + awsMessage + ")", remedy: remedy, providerWide: w.providerWide}
		}
	}
	if response, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		return statusFailure(response.HTTPStatusCode(), response.Response.Header, awsMessage)
	}
	return (&apiError{Type: refusal.ErrorCode(), Message: refusal.ErrorMessage()}).asFailure()
}
