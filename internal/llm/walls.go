package llm

import (
	"errors"
	"slices"
	"strings"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
)

// wall is one of the ways in which Bedrock turns an account away.
type wall struct {
	// signs are looked for in the lower-cased code and message.
	signs      []string
	what, next string
	whole      bool
	cause      cause
}

// walls is in the order of matching: Marketplace's refusal says "not authorized" too.
var walls = []wall{
	{
		signs: []string{"on-demand throughput"}, what: "this model needs an inference profile",
		next:  "use a profile's id, such as global.{model} or us.{model}; `aws bedrock list-inference-profiles --region {region}` lists them",
		cause: causeUnknownModel,
	},
	{
		signs: []string{"end of its life", "marked by provider as legacy", "model identifier is invalid"}, what: "this model id is retired or unknown",
		next:  "choose a current one from `aws bedrock list-inference-profiles --region {region}`",
		cause: causeUnknownModel,
	},
	{
		signs: []string{"aws-marketplace:", "invalid_payment_instrument"}, what: "the account has no Marketplace subscription to this model",
		next: "have someone with aws-marketplace:Subscribe and aws-marketplace:ViewSubscriptions call the model once; the account needs a valid payment method",
	},
	{
		signs: []string{"use case details"}, what: "Anthropic's use case form has not been sent",
		next: "open the model in the Bedrock console's catalog, submit the form, and wait some minutes",
	},
	{
		signs: []string{"service control policy"}, what: "a service control policy of the organisation forbids it",
		next: "ask its administrator to allow bedrock:InvokeModel in each region that the profile routes to, or use a profile within the allowed regions",
	},
	{
		signs: []string{"not authorized to perform: bedrock:"}, what: "the IAM policy does not allow it",
		next: "allow bedrock:InvokeModel and bedrock:InvokeModelWithResponseStream on {resource}; " +
			"a policy must name the inference profile, and the foundation model in every region that it routes to",
	},
	{
		signs: []string{"too many tokens per day"}, what: "the daily token quota is spent, or is zero",
		next: "if this account has used nothing today its quota is probably zero: ask for more in Service Quotas, under Amazon Bedrock in {region}",
	},
	{
		signs: []string{"unrecognizedclient", "expiredtoken", "invalidsignature", "api key"}, what: "the AWS credentials were refused",
		next: "run `aws sso login` or `aws configure`, or store a new Bedrock API key in Settings", whole: true,
		cause: causeAWSCredentialsRefused,
	},
}

// bedrockFault names the wall, if err is one, and keeps AWS's own words.
func bedrockFault(err error, region, model string) error {
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return err
	}
	said := refusal.ErrorCode() + ": " + refusal.ErrorMessage()
	resource := "this model"
	if _, rest, named := strings.Cut(said, "on resource: "); named {
		resource, _, _ = strings.Cut(rest, " ")
	}
	for _, w := range walls {
		if slices.ContainsFunc(w.signs, func(sign string) bool { return strings.Contains(strings.ToLower(said), sign) }) {
			next := strings.NewReplacer("{model}", model, "{region}", region, "{resource}", resource).Replace(w.next)
			return &fault{cause: w.cause, what: w.what + " (" + said + ")", next: next, whole: w.whole}
		}
	}
	if response, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		return statusFault(response.HTTPStatusCode(), response.Response.Header, said)
	}
	return (&apiError{Type: refusal.ErrorCode(), Message: refusal.ErrorMessage()}).fault()
}
