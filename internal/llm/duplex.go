package llm

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// openWithin bounds finding credentials, and then the service's first answer.
	openWithin = 8 * time.Second
	// maxDuplex is eight minutes of speech, encoded twice, with room to spare.
	maxDuplex = 128 << 20
)

// Duplex is one two-way stream to a Bedrock model. One goroutine may send while
// another receives.
type Duplex struct {
	speech *SpeechClient
	region string
	stream *bedrockruntime.InvokeModelWithBidirectionalStreamEventStream
	ctx    context.Context
	cancel context.CancelFunc
	// result gets the HTTP request's error, or nil. The SDK's stream may lose that error, and
	// report only a closed pipe.
	result chan error
}

// Open starts a stream that lasts until it is closed or ctx ends. It does not wait
// for the service, which may want some events first: Accepted does.
func (sc *SpeechClient) Open(ctx context.Context) (*Duplex, error) {
	client, signer, err := sc.prepare(ctx)
	if err != nil {
		return nil, sc.explain(err)
	} else if err := sc.meter.countCall(voicePurpose); err != nil {
		return nil, err
	}
	// The SDK's call never returns from a failure before the request is sent. So it
	// is given nothing that can fail: its credentials ready, and no way to be cancelled.
	d := &Duplex{speech: sc, region: client.Options().Region, result: make(chan error, 1)}
	d.ctx, d.cancel = context.WithCancel(context.WithoutCancel(ctx))
	opened, err := client.InvokeModelWithBidirectionalStream(d.ctx, &bedrockruntime.InvokeModelWithBidirectionalStreamInput{ModelId: &sc.models[0]},
		func(o *bedrockruntime.Options) {
			o.Credentials = signer
			o.HTTPClient = forOneStream(o.HTTPClient)
			o.Retryer = aws.NopRetryer{}
			o.APIOptions = append(o.APIOptions, d.addResultMiddleware)
		})
	if err != nil {
		d.cancel()
		return nil, sc.explain(err)
	}
	d.stream = opened.GetStream()
	context.AfterFunc(ctx, d.cancel)
	return d, nil
}

// prepare finds the credentials, and makes sure that the region has an endpoint.
func (sc *SpeechClient) prepare(ctx context.Context) (client *bedrockruntime.Client, signer credentials.StaticCredentialsProvider, err error) {
	ctx, cancel := context.WithTimeout(ctx, openWithin)
	defer cancel()
	client = sc.client.Swap(nil)
	if client == nil {
		client, err = sc.connect(ctx)
	}
	if err == nil {
		signer.Value, err = client.Options().Credentials.Retrieve(ctx)
	}
	if err == nil && !signer.Value.HasKeys() {
		err = errors.New("half of the access key is missing")
	}
	if err != nil {
		return nil, signer, &failure{
			message: "no AWS credentials",
			remedy: "run `aws configure` or `aws sso login` on the server's machine, or name a profile under [voice]; " +
				"a Bedrock API key does not work for Nova Sonic (" + err.Error() + ")",
		}
	}
	o := client.Options()
	if _, err := o.EndpointResolverV2.ResolveEndpoint(ctx, bedrockruntime.EndpointParameters{
		Region: &o.Region, Endpoint: o.BaseEndpoint,
		UseFIPS:      new(o.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(o.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	}); err != nil || !smithyhttp.ValidHostLabel(o.Region) {
		return nil, signer, &failure{message: "there is no endpoint for the region " + o.Region, remedy: "check region and " + sc.urlSetting()}
	}
	sc.client.Store(client)
	return client, signer, nil
}

// forOneStream makes a client whose connection ends with its stream.
func forOneStream(client bedrockruntime.HTTPClient) bedrockruntime.HTTPClient {
	g, _ := client.(safeHTTPClient)
	if shared, ok := g.transport.(*http.Transport); ok {
		own := shared.Clone()
		own.DisableKeepAlives = true
		g.transport = own
	}
	g.limit = maxDuplex
	return g
}

// addResultMiddleware sends the request's outcome to d.result, and closes the request's
// body when the stream ends. The SDK (as of v1.64.0) still leaves one idle goroutine for
// each stream, waiting for a retry, and has no exported way to end it.
func (d *Duplex) addResultMiddleware(stack *middleware.Stack) error {
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("Watch",
		func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
			if request, ok := in.Request.(*smithyhttp.Request); ok {
				if body, ok := request.GetStream().(io.Closer); ok { // its writer blocks on this pipe once nobody reads
					context.AfterFunc(ctx, func() { _ = body.Close() })
				}
			}
			out, metadata, err := next.HandleDeserialize(ctx, in)
			d.result <- err
			return out, metadata, err
		}), middleware.Before)
}

// Accepted waits for the service to take the stream or refuse it. Call it once.
func (d *Duplex) Accepted() error {
	within := min(d.speech.timeout, openWithin)
	select {
	case err := <-d.result:
		return d.explain(err)
	case <-time.After(within):
		return d.speech.explain(d.speech.noAnswer(within))
	}
}

func (d *Duplex) explain(err error) error {
	if err == nil {
		return nil
	}
	d.speech.client.Store(nil) // the person may log in again
	err = bedrockFailure(err, d.region, d.speech.models[0])
	switch f, explained := errors.AsType[*failure](err); {
	case !explained:
	case f.cause == causeUnknownModel: // Nova Sonic has no inference profiles
		f.remedy = "set model and region under [voice] to a Nova Sonic that the region offers"
	case f.cause == causeForbidden:
		f.remedy = "check that these AWS credentials are allowed bedrock:InvokeModel on " + d.speech.models[0] + " in " + d.region
	}
	return d.speech.explain(err)
}

// Send writes one event. If it fails, Accepted or Events says why.
func (d *Duplex) Send(event []byte) (sent bool) {
	chunk := types.InvokeModelWithBidirectionalStreamInputMemberChunk{Value: types.BidirectionalInputPayloadPart{Bytes: event}}
	return d.stream.Send(d.ctx, &chunk) == nil
}

// Events yields the model's events, and then why there are no more.
func (d *Duplex) Events() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for event := range d.stream.Events() {
			if chunk, ok := event.(*types.InvokeModelWithBidirectionalStreamOutputMemberChunk); ok && !yield(chunk.Value.Bytes, nil) {
				return
			}
		}
		yield(nil, d.explain(cmp.Or(d.stream.Reader.Err(), truncatedReply())))
	}
}

// EndInput tells the service that no more events will come.
func (d *Duplex) EndInput() { _ = d.stream.Writer.Close() }

// Close ends the stream, and puts the tokens that it used on the meter.
func (d *Duplex) Close(tokensIn, tokensOut int64) {
	d.cancel()
	_ = d.stream.Close() // Accepted or Events has reported any error
	d.speech.meter.tryUpdate(func(l *usageFile) { l.addTokens(voicePurpose, tokens{tokensIn, tokensOut}) })
}
