package codec

import (
	"fmt"
	"io"

	dsnet "github.com/dsnet/compress/bzip2"

	"gochild/internal/bzip2"
	"gochild/jobconf"
)

func newBzip2(conf *jobconf.Conf, use purpose) (algorithm, error) {
	const property = "bzip2.compress.blocksize"
	level := dsnet.BestCompression
	if use == forMapOutput {
		level = 2 // a writer takes 2.5 MiB for each step
	}
	level = conf.Int(property, level)
	if level < dsnet.BestSpeed || level > dsnet.BestCompression {
		return algorithm{}, fmt.Errorf("%s: %d is not from 1 to 9", property, level)
	}
	return algorithm{
		newEncoder: func() (encoder, error) {
			w, err := dsnet.NewWriter(nil, &dsnet.WriterConfig{Level: level})
			return bzip2Encoder{w}, err
		},
		newDecoder: func() (decoder, error) { return new(bzip2Decoder), nil },
	}, nil
}

type bzip2Encoder struct{ *dsnet.Writer }

func (e bzip2Encoder) Reset(w io.Writer) { _ = e.Writer.Reset(w) } // it never fails

type bzip2Decoder struct {
	blocks bzip2.Scanner
	block  *bzip2.Block
}

func (d *bzip2Decoder) Reset(r io.Reader) error {
	d.blocks.Reset(r, 0)
	d.block = nil
	return nil
}

func (d *bzip2Decoder) Read(p []byte) (n int, err error) {
	if d.block == nil {
		if d.block, err = d.blocks.Next(); err != nil {
			return 0, err
		}
		d.block.Unsort()
	}
	if n, err = d.block.Read(p); err != io.EOF { //nolint:errorlint // io.Reader's contract
		return n, err
	}
	d.block.Release()
	d.block = nil
	return 0, nil
}
