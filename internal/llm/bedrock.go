package llm

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/smithy-go/auth/bearer"
	"github.com/aws/smithy-go/logging"

	"conduit/internal/api"
)

// bedrock speaks the Converse API, through the AWS SDK.
type bedrock struct {
	provider
	env api.Env
	// client is dropped after a failure, since the person may then log in again.
	client atomic.Pointer[bedrockruntime.Client]
	// uncached has the ID of each model that has refused cache points as a key.
	uncached sync.Map
	// unstreamed is the same for each model that has answered only whole.
	unstreamed sync.Map
}

func (b *bedrock) ask(ctx context.Context, q turnRequest) (reply turn, used tokens, err error) {
	client := b.client.Swap(nil)
	if client == nil {
		client, err = b.connect(ctx)
		if err != nil {
			return reply, used, &failure{
				message: "no AWS credentials: " + err.Error(), providerWide: true,
				remedy: "run `aws configure` or `aws sso login`, or name a profile or store a Bedrock API key in Settings; on EC2, allow the instance role there",
			}
		}
	}
	if _, refused := b.uncached.Load(q.model); refused {
		q.cache = false
	}
	_, whole := b.unstreamed.Load(q.model)
	reader := converseReader{turnRequest: q, whole: whole}
	err = reader.converse(ctx, client)
	if q.cache && refusesCaching(err) {
		b.uncached.Store(q.model, true)
		q.cache = false
		reader = converseReader{turnRequest: q, whole: reader.whole}
		err = reader.converse(ctx, client)
	}
	if err != nil {
		return reply, reader.used, bedrockFailure(err, client.Options().Region, q.model)
	}
	if reader.whole {
		b.unstreamed.Store(q.model, true)
	}
	b.client.Store(client)
	return reader.reply, reader.used, nil
}

func (b *bedrock) loadOptions() []func(*config.LoadOptions) error {
	env := b.env
	dir := filepath.Join(cmp.Or(env.Get("HOME"), os.DevNull), ".aws")
	options := []func(*config.LoadOptions) error{
		config.WithSharedConfigFiles([]string{cmp.Or(env.Get("AWS_CONFIG_FILE"), filepath.Join(dir, "config"))}),
		config.WithSharedCredentialsFiles([]string{cmp.Or(env.Get("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(dir, "credentials"))}),
		config.WithSharedConfigProfile(cmp.Or(b.Profile, env.Get("AWS_PROFILE"))),
		config.WithRegion(cmp.Or(b.Region, env.Get("AWS_REGION"), env.Get("AWS_DEFAULT_REGION"))),
		config.WithDefaultRegion("us-east-1"),
		config.WithRetryMaxAttempts(1),                    // loop.nextTurn does the retrying
		config.WithDefaultsMode(aws.DefaultsModeStandard), // "auto" asks the instance metadata
		config.WithHTTPClient(awshttp.NewBuildableClient()),
		config.WithLogger(logging.Nop{}),
	}
	if !b.InstanceRole {
		options = append(options, config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	if id := env.Get("AWS_ACCESS_KEY_ID"); id != "" && b.Profile == "" {
		static := credentials.NewStaticCredentialsProvider(id, env.Get("AWS_SECRET_ACCESS_KEY"), env.Get("AWS_SESSION_TOKEN"))
		options = append(options, config.WithCredentialsProvider(static))
	}
	return options
}

func (b *bedrock) connect(ctx context.Context) (*bedrockruntime.Client, error) {
	cfg, err := config.LoadDefaultConfig(ctx, b.loadOptions()...)
	if err == nil && b.key == "" {
		_, err = cfg.Credentials.Retrieve(ctx)
	}
	if err != nil {
		return nil, err
	}
	return bedrockruntime.NewFromConfig(cfg, func(o *bedrockruntime.Options) {
		if built, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = safeHTTPClient{transport: built.GetTransport()}
		}
		if b.endpoint != "" {
			o.BaseEndpoint = &b.endpoint
		}
		// Left alone, the SDK would send the environment's API key to any endpoint.
		o.AuthSchemePreference = []string{"sigv4"}
		o.BearerAuthTokenProvider = nil
		if b.key != "" {
			o.AuthSchemePreference = []string{"httpBearerAuth"}
			o.BearerAuthTokenProvider = bearer.StaticTokenProvider{Token: bearer.Token{Value: b.key}}
		}
	}), nil
}
