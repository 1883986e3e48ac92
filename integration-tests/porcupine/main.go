// Judges a recorded history with Porcupine. It reads one JSON call per line from standard input, prints a verdict for
// each object, and exits with 0 if all are linearizable, 1 if one is not, and 2 if it cannot tell.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"sort"
	"time"

	"github.com/anishathalye/porcupine"
)

type call struct {
	Object string
	Method string
	Args   []int64
	// Absent if the caller never learned whether the call took effect.
	Result     *[]int64
	Begin, End int64
}

// A counter, a lock's owner, a map's values by key, or a queue from its head. Zero stands for nothing.
type state [4]int64

func flag(set bool) []int64 {
	if set {
		return []int64{1}
	}
	return []int64{0}
}

// What the call does to an object that nobody else uses.
func apply(s state, method string, args []int64) (state, []int64) {
	switch method {
	case "get":
		return s, []int64{s[args[0]]}
	case "getAll":
		return s, s[:]
	case "set":
		s[args[0]] = args[1]
		return s, []int64{}
	case "replace":
		matches := s[args[0]] == args[1]
		if matches {
			s[args[0]] = args[2]
		}
		return s, flag(matches)
	case "move":
		moved := s[args[0]]
		s[args[1]] = moved
		s[args[0]] = args[2]
		return s, []int64{moved}
	case "add":
		s[0] += args[0]
		return s, []int64{}
	case "addAndGet":
		s[0] += args[0]
		return s, []int64{s[0]}
	case "offer":
		for i := range s {
			if s[i] == 0 {
				s[i] = args[0]
				return s, flag(true)
			}
		}
		return s, flag(false)
	case "poll":
		var rest state
		copy(rest[:], s[1:])
		return rest, []int64{s[0]}
	}
	panic("unknown method " + method)
}

var model = porcupine.Model{
	Init: func() interface{} { return state{} },
	Step: func(before, input, _ interface{}) (bool, interface{}) {
		c := input.(call)
		after, result := apply(before.(state), c.Method, c.Args)
		return c.Result == nil || reflect.DeepEqual(*c.Result, result), after
	},
}

func read(in io.Reader) (map[string][]porcupine.Operation, error) {
	histories := map[string][]porcupine.Operation{}
	decoder := json.NewDecoder(in)
	decoder.DisallowUnknownFields()
	for {
		var c call
		if err := decoder.Decode(&c); err == io.EOF {
			return histories, nil
		} else if err != nil {
			return nil, err
		}
		if c.Result == nil {
			// It may take effect at any later time. After every other call is as good as never.
			c.End = math.MaxInt64
		}
		histories[c.Object] = append(histories[c.Object], porcupine.Operation{Input: c, Call: c.Begin, Return: c.End})
	}
}

func main() {
	histories, err := read(os.Stdin)
	if err != nil || len(histories) == 0 {
		fmt.Println("no readable history:", err)
		os.Exit(2)
	}
	var objects []string
	for object := range histories {
		objects = append(objects, object)
	}
	sort.Strings(objects)
	verdicts := map[porcupine.CheckResult]bool{}
	for _, object := range objects {
		verdict := porcupine.CheckOperationsTimeout(model, histories[object], 30*time.Second)
		verdicts[verdict] = true
		fmt.Printf("%s: %s (%d calls)\n", object, verdict, len(histories[object]))
	}
	if verdicts[porcupine.Illegal] {
		os.Exit(1)
	} else if verdicts[porcupine.Unknown] {
		os.Exit(2)
	}
}
