package signing

import "errors"

var ErrAgentURL = errors.New("the signature agent is not an https URL")
