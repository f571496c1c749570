package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

// opaque is the argument of kidglove.New. No program can obtain or implement one, so it may change.
const opaque = module + "/internal/backend.Backend"

func isPublic(path string) bool { return !strings.Contains(path+"/", "/internal/") }

// load reads packages from the compiler's export data.
func load(t *testing.T, paths ...string) (loaded []*types.Package) {
	out, err := goTool(append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)
	must(t, err)
	files := map[string]string{}
	for line := range strings.Lines(out) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	from := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for _, path := range paths {
		pkg, err := from.Import(path)
		must(t, err)
		loaded = append(loaded, pkg)
	}
	return loaded
}

func TestGoAPI(t *testing.T) {
	all, err := packages()
	must(t, err)
	a := api{aliases: map[*types.TypeName]string{}, seen: map[*types.TypeName]bool{}}
	var exported []types.Object
	for _, pkg := range load(t, slices.DeleteFunc(slices.Clone(all), func(path string) bool { return !isPublic(path) })...) {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				exported = append(exported, object)
				a.noteAlias(object)
			}
		}
	}
	for _, object := range exported {
		a.declare(object)
	}
	if len(a.leaked) > 0 {
		t.Fatalf("exported names lead to %v, which a program cannot name; hide those names, or give each type an alias", a.leaked)
	}
	a.check(t, "api.txt")
}

// An api lists what a program can name or reach.
type api struct {
	features
	aliases map[*types.TypeName]string // an internal type goes by its public name, so that it may move
	seen    map[*types.TypeName]bool
	leaked  []string // internal types that have no public name
}

func qualified(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	path := strings.Replace(object.Pkg().Path(), module, "kidglove", 1)
	return path + "." + object.Name()
}

func (a *api) noteAlias(object types.Object) {
	if name, ok := object.(*types.TypeName); ok && name.IsAlias() {
		if named, ok := types.Unalias(name.Type()).(*types.Named); ok && !isPublic(named.Obj().Pkg().Path()) {
			a.aliases[named.Obj()] = qualified(name)
		}
	}
}

func (a *api) declare(object types.Object) {
	name, kind := qualified(object), a.spell(object.Type())
	switch object := object.(type) {
	case *types.Const:
		value := object.Val().ExactString()
		if strings.Contains(value, `\n`) { // a prompt, whose wording may change
			value = "…"
		}
		a.add("%s const %s = %s", name, kind, value)
	case *types.Var:
		a.add("%s var %s", name, kind)
	case *types.Func:
		a.add("%s %s", name, kind)
	case *types.TypeName:
		if kind != name {
			a.add("%s type = %s", name, kind)
		}
	}
}

// reach returns a type's name, and lists its members if it is of this module.
func (a *api) reach(t *types.Named) string {
	object := t.Obj()
	name, aliased := a.aliases[object]
	if !aliased {
		name = qualified(object)
	}
	if a.seen[object] || object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path(), module) || t.String() == opaque {
		return name
	}
	a.seen[object] = true
	if !aliased && !isPublic(object.Pkg().Path()) {
		a.leaked = append(a.leaked, name)
	}
	declared := name + " type" + a.typeParams(t.TypeParams())
	switch under := t.Underlying().(type) {
	case *types.Struct:
		a.add("%s struct", declared)
		if types.Comparable(t) {
			a.add("%s comparable", name)
		}
		a.fields(name, under)
	case *types.Interface:
		a.add("%s interface", declared)
		methods := slices.Collect(under.Methods())
		if !slices.ContainsFunc(methods, func(m *types.Func) bool { return !m.Exported() }) {
			for _, m := range methods {
				a.add("%s%s%s", name, demands, m.Name())
			}
		}
	default:
		a.add("%s %s", declared, a.spell(under))
	}
	// A method of the value has both lines, so that moving it to the pointer shows as a loss.
	for receiver, typ := range map[string]types.Type{"method": t, "*method": types.NewPointer(t)} {
		for m := range types.NewMethodSet(typ).Methods() {
			if m.Obj().Exported() {
				a.add("%s.%s %s%s", name, m.Obj().Name(), receiver, strings.TrimPrefix(a.spell(m.Type()), "func"))
			}
		}
	}
	return name
}

func (a *api) fields(owner string, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		if field.Exported() {
			a.add("%s.%s field %s", owner, field.Name(), a.spell(field.Type()))
			if field.Embedded() {
				a.add("%s.%s embedded", owner, field.Name())
			}
			if s.Tag(i) != "" {
				a.add("%s.%s tag %s", owner, field.Name(), s.Tag(i))
			}
		} else if field.Embedded() {
			inner := field.Type()
			if pointer, ok := inner.(*types.Pointer); ok {
				inner = pointer.Elem()
			}
			if promoted, ok := inner.Underlying().(*types.Struct); ok {
				a.fields(owner, promoted)
			}
		}
	}
}

// spell writes a type without the names that a program cannot depend on.
func (a *api) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		var arguments []string
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, a.spell(argument))
		}
		return a.reach(t.Origin()) + bracketed(arguments)
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), a.spell(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", a.spell(t.Key()), a.spell(t.Elem()))
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + a.spell(t.Elem())
	case *types.Signature:
		spelled := "func" + a.typeParams(t.TypeParams()) + a.tuple(t.Params(), t.Variadic())
		if t.Results().Len() > 0 {
			spelled += " " + a.tuple(t.Results(), false)
		}
		return spelled
	default:
		return t.String()
	}
}

func (a *api) tuple(t *types.Tuple, variadic bool) string {
	var members []string
	for v := range t.Variables() {
		members = append(members, a.spell(v.Type()))
	}
	if variadic {
		last := len(members) - 1
		members[last] = "..." + strings.TrimPrefix(members[last], "[]")
	}
	return "(" + strings.Join(members, ", ") + ")"
}

func (a *api) typeParams(list *types.TypeParamList) string {
	var constraints []string
	for param := range list.TypeParams() {
		constraints = append(constraints, a.spell(param.Constraint()))
	}
	return bracketed(constraints)
}

func bracketed(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}
