//! A board's cells as Arrow data.

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::{ArrowPrimitiveType, Float64Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchIterator};
use arrow_schema::SchemaRef;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyCapsule, PyList, PyString};
use scorestone_frame::{Columns, Frame, Kind};

use crate::failure::{Failure, Result};
use crate::{arrow, filter};

/// The keyword `columns`.
pub(crate) fn columns(given: Option<&Bound<'_, PyAny>>) -> Result<Columns> {
    let Some(given) = given.filter(|given| !given.is_empty().unwrap_or(false)) else {
        return Ok(Columns::default());
    };
    let name =
        |one: &Bound<'_, PyAny>| one.extract::<String>().map_err(|_| Failure::usage("expected a name"));
    Ok(Columns::named(filter::one_or_more("columns", given, name)?))
}

/// Cells as Arrow data, all read and verified. `polars.DataFrame`, `pyarrow.table` and DuckDB take it as it is, any
/// number of times.
#[pyclass(module = "scorestone", frozen)]
pub(crate) struct Table {
    frame: Frame,
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

impl Table {
    pub(crate) fn read(frame: Frame) -> Result<Self> {
        let schema = arrow::schema(frame.columns());
        let mut batches = Vec::new();
        let keep = |batch: RecordBatch| -> Result {
            if batch.num_rows() > 0 {
                batches.push(batch);
            }
            Ok(())
        };
        frame.map_rows(|rows| arrow::batch(&schema, frame.columns(), rows), keep)?;
        Ok(Self { frame, schema, batches })
    }

    /// One column as `_frames.to_pandas` takes it: its kind, its values, and a byte for each that says if it is null.
    fn plain<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Plain<'py>> {
        let arrays = || self.batches.iter().map(move |batch| batch.column(index));
        let (kind, bytes) = match self.frame.columns()[index].kind() {
            Kind::Text | Kind::Id | Kind::Json => return Ok(("text", texts(py, arrays())?.into_any(), None)),
            Kind::Flag => {
                ("flag", arrays().flat_map(|array| array.as_boolean().values()).map(u8::from).collect())
            }
            Kind::Integer => ("integer", numbers::<Int64Type>(arrays())),
            Kind::Float => ("float", numbers::<Float64Type>(arrays())),
            Kind::Time => ("time", numbers::<TimestampMicrosecondType>(arrays())),
        };
        let mut nulls = Vec::with_capacity(self.__len__());
        for array in arrays() {
            match array.nulls() {
                Some(valid) => nulls.extend(valid.iter().map(|is_valid| u8::from(!is_valid))),
                None => nulls.resize(nulls.len() + array.len(), 0),
            }
        }
        Ok((kind, PyByteArray::new(py, &bytes).into_any(), Some(PyByteArray::new(py, &nulls))))
    }
}

type Plain<'py> = (&'static str, Bound<'py, PyAny>, Option<Bound<'py, PyByteArray>>);

fn numbers<'a, T: ArrowPrimitiveType>(arrays: impl Iterator<Item = &'a ArrayRef>) -> Vec<u8> {
    arrays.map(|array| array.as_primitive::<T>().values().inner().as_slice()).collect::<Vec<_>>().concat()
}

/// Equal neighbours, such as a candidate's name, share one object.
fn texts<'a, 'py>(
    py: Python<'py>,
    arrays: impl Iterator<Item = &'a ArrayRef>,
) -> PyResult<Bound<'py, PyList>> {
    let mut last = ("", PyString::new(py, ""));
    let mut object = |text: &'a str| {
        if text != last.0 {
            last = (text, PyString::new(py, text));
        }
        last.1.clone()
    };
    let all = arrays.flat_map(|array| array.as_string::<i32>()).map(|text| text.map(&mut object));
    PyList::new(py, all.collect::<Vec<_>>())
}

#[pymethods]
impl Table {
    /// The names of its columns.
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    /// How many Attempts have values that were asked for in withheld evidence. The column `evidence` says which.
    #[getter]
    fn withheld(&self) -> u64 {
        self.frame.withheld()
    }

    /// A `pandas.DataFrame`, whose text, whole numbers and flags can be `NA`. It needs pandas, but not pyarrow.
    fn to_pandas<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let columns = (0..self.frame.columns().len()).map(|index| {
            py.check_signals()?;
            self.plain(py, index)
        });
        let columns = columns.collect::<PyResult<Vec<_>>>()?;
        py.import("scorestone._frames")?.call_method1("to_pandas", (self.columns(), columns))
    }

    /// Arrow's C stream interface. The types are always the table's own, as the interface allows.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let _ = requested_schema;
        let reader = RecordBatchIterator::new(self.batches.clone().into_iter().map(Ok), self.schema.clone());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), c"arrow_array_stream")
    }

    fn __len__(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    fn __repr__(&self) -> String {
        format!("<scorestone.Table of {} rows and {} columns>", self.__len__(), self.frame.columns().len())
    }
}
