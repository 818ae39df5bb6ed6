package engine

import (
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/types/known/structpb"
)

const maxAttributeDepth = 64

// CheckAttributes refuses attributes that could be stored but not read back as JSON.
func CheckAttributes(attributes *structpb.Struct) error {
	for name, value := range attributes.GetFields() {
		if err := checkAttribute(value, maxAttributeDepth); err != nil {
			return fmt.Errorf("the attribute %.64q %w", name, err)
		}
	}
	return nil
}

func checkAttribute(v *structpb.Value, room int) error {
	switch n := v.GetNumberValue(); {
	case room == 0:
		return fmt.Errorf("is nested deeper than the limit of %d levels", maxAttributeDepth)
	case v.GetKind() == nil:
		return errors.New("holds a value of no kind")
	case math.IsNaN(n) || math.IsInf(n, 0):
		return fmt.Errorf("holds the number %v, which JSON does not have", n)
	}
	for _, item := range v.GetListValue().GetValues() {
		if err := checkAttribute(item, room-1); err != nil {
			return err
		}
	}
	for _, field := range v.GetStructValue().GetFields() {
		if err := checkAttribute(field, room-1); err != nil {
			return err
		}
	}
	return nil
}
